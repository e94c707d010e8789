import type { Queryable } from "../database.ts";
import { isSought } from "./details.ts";
import { gapFault } from "./gaps.ts";
import { READING_ERROR, READING_FLAW } from "./health.ts";
import { CONDITION, SOURCES, type Sought, type SourceCondition } from "./survey.ts";

export const BOARD_SORTS = ["name", "condition", "items", "gap", "newest", "drift", "checked"] as const;
export type BoardSort = (typeof BOARD_SORTS)[number];

export interface BoardView extends Sought {
  sort: BoardSort;
  direction: "ascending" | "descending";
  condition?: SourceCondition;
}

export interface BoardPosition {
  rank: string | number;
  id: number;
}

export interface BoardRow extends BoardPosition {
  title: string | null;
  url: string | null;
  tags: string[];
  condition: SourceCondition;
  error: string | null;
  item_count: number;
  gap_seconds: number | null;
  newest_item_at: Date | null;
  drift: number | null;
  last_checked_at: Date | null;
}

const WORST_FIRST: SourceCondition[] = [
  "gone",
  "failing",
  "no_feed",
  "gap",
  "stale",
  "waiting",
  "pending",
  "paused",
  "ok",
  "external",
];

const TITLE = "coalesce(s.title, s.feed_title)";
const GAP = "(p.cadence->>'gapSeconds')::float8";
const NEWEST = "coalesce(g.newest_published_at, g.last_created_at)";
const DRIFT = `CASE WHEN p.answered_at IS NOT NULL AND ${NEWEST} IS NOT NULL
  THEN greatest(date_part('epoch', p.answered_at - ${NEWEST}), 0) / nullif(${GAP}, 0) END`;

const MEASURES: Record<Exclude<BoardSort, "name">, string> = {
  condition: `array_position('{${WORST_FIRST}}'::text[], ${CONDITION})`,
  items: "coalesce(g.live_items, 0)",
  gap: GAP,
  newest: `date_part('epoch', ${NEWEST})`,
  drift: DRIFT,
  checked: "date_part('epoch', p.checked_at)",
};

/** Never null, and short enough for a cursor. */
function rankOf({ sort, direction }: BoardView): string {
  if (sort === "name") return `lower(left(coalesce(${TITLE}, split_part(s.url, '://', 2), ''), 100)) COLLATE "C"`;
  return `coalesce((${MEASURES[sort]})::float8, ${direction === "ascending" ? "1e300" : "-1e300"})`;
}

/** The page is chosen by rank alone, so that only its own rows pay for the other columns. */
export function listSourceBoard(
  db: Queryable,
  tenantId: string,
  view: BoardView,
  after: BoardPosition | undefined,
  limit: number,
): Promise<BoardRow[]> {
  const joined = `${SOURCES} LEFT JOIN source_progress g ON g.source_id = s.id`;
  const [order, beyond] = view.direction === "ascending" ? ["ASC", ">"] : ["DESC", "<"];
  const rank = rankOf(view);
  const position = `$6::${view.sort === "name" ? "text" : "float8"}, $7::bigint`;
  const conditionIs = view.condition ? `${CONDITION} = $3` : "$3::text IS NULL";
  return db.query<BoardRow>(
    `SELECT s.id, page.rank, ${TITLE} AS title, s.url, s.tags, ${CONDITION} AS condition,
            coalesce(p.retired, p.error, ${READING_ERROR}, ${gapFault("s.id")}, ${READING_FLAW}) AS error, coalesce(g.live_items, 0) AS item_count,
            ${GAP} AS gap_seconds, ${NEWEST} AS newest_item_at, ${DRIFT} AS drift, p.checked_at AS last_checked_at
     FROM ${joined} JOIN (
       SELECT s.id, ${rank} AS rank FROM ${joined}
       WHERE s.tenant_id = $1 AND s.state IN ('active', 'paused') AND ${conditionIs}
         AND ${isSought("$4", "$5")}
         AND ($7::bigint IS NULL OR (${rank}, s.id) ${beyond} (${position}))
       ORDER BY rank ${order}, s.id ${order} LIMIT $2
     ) page ON page.id = s.id
     ORDER BY page.rank ${order}, s.id ${order}`,
    [tenantId, limit, view.condition, view.tag, view.q, after?.rank, after?.id],
  );
}
