import type { Identity, Kind } from "../../schemas/item.ts";
import type { Reader } from "../../services/domain/feed/reader.ts";
import type { Mapping } from "../../services/domain/feed/state-feed/mapping.ts";
import type { Cadence } from "../../services/domain/sources/cadence.ts";
import type { Health } from "../../services/domain/sources/health.ts";
import type { ExportedSource } from "../../services/domain/sources/opml-export.ts";
import type { WarningFacts } from "../../services/domain/sources/warnings.ts";
import { HAS_TEASERS } from "../articles/teasers.ts";
import type { Queryable } from "../database.ts";
import { gapFault } from "./gaps.ts";
import { conditionOf, HEALTH, READING_ERROR, READING_FLAW } from "./health.ts";
import { WAITING_UNTIL } from "./site-holds.ts";

export interface SourceDetails extends WarningFacts {
  id: number;
  type: "feed" | "external";
  url: string | null;
  title: string | null;
  site_url: string | null;
  format: string | null;
  tags: string[];
  kind: Kind | null;
  identity: Identity | null;
  encoding: string | null;
  mapping: Mapping | null;
  reader: Reader | null;
  full_text: boolean;
  article_selector: string | null;
  exclude_selector: string | null;
  has_teasers: boolean;
  state: "active" | "paused";
  health: Health | null;
  last_error: string | null;
  error_count: number;
  interval_seconds: number | null;
  retention_days: number | null;
  adapted_seconds: number | null;
  last_checked_at: Date | null;
  next_check_at: Date | null;
  waiting_until: Date | null;
  avg_response_ms: number | null;
  cadence: Cadence | null;
  newest_item_at: Date | null;
  item_count: number;
  has_basic_auth: boolean;
  header_names: string[];
  hub: string | null;
  push_expires_at: Date | null;
  pushed_at: Date | null;
  push_error: string | null;
  created_at: Date;
}

const ACTIVE_RULES = "FROM rules WHERE tenant_id = $1 AND is_active";

/** Over sources as s. Each subquery is run once at most. */
const IS_UNWATCHED = `(EXISTS (SELECT ${ACTIVE_RULES}) AND NOT EXISTS (SELECT ${ACTIVE_RULES} AND source_ids = '{}' AND tags = '{}')
  AND s.id NOT IN (SELECT unnest(source_ids) ${ACTIVE_RULES})
  AND NOT folded_tags(s.tags) && ARRAY(SELECT DISTINCT lower(unnest(rules.tags)) ${ACTIVE_RULES}))`;

/** The sources whose ids are above `after`. Each join repeats the bound, or a late page reads its table from the start. */
const detailsAfter = (after: string) => `
  SELECT s.id, s.tenant_id, s.type, s.url, coalesce(s.title, s.feed_title) AS title, s.tags, s.kind, s.state,
         s.mapping, s.reader, s.interval_seconds, s.retention_days, s.created_at, r.feed->>'site_url' AS site_url, r.feed->>'format' AS format,
         s.full_text, s.article_selector, s.exclude_selector, ${HAS_TEASERS} AS has_teasers,
         s.identity, s.encoding, r.feed, p.move_fault, ${IS_UNWATCHED} AS is_unwatched, ${HEALTH} AS health,
         coalesce(p.error, ${READING_ERROR}, ${gapFault("s.id")}, ${READING_FLAW}) AS last_error,
         coalesce(p.failures, 0) AS error_count, least(p.adapted_seconds, p.window_interval) AS adapted_seconds,
         (SELECT to_json(c) FROM crowded_sites c WHERE c.site = p.site AND s.state = 'active') AS crowding,
         p.checked_at AS last_checked_at, round(p.response_ms)::int AS avg_response_ms, p.cadence,
         CASE WHEN p.claimed_until IS NOT NULL THEN now()
              WHEN p.due_at IS NOT NULL THEN greatest(p.due_at, ${WAITING_UNTIL}, now()) END AS next_check_at,
         ${WAITING_UNTIL} AS waiting_until,
         coalesce(g.newest_published_at, g.last_created_at) AS newest_item_at, coalesce(g.live_items, 0) AS item_count,
         k.basic_auth_sealed IS NOT NULL AS has_basic_auth, coalesce(k.header_names, '{}') AS header_names,
         u.hub, u.expires_at AS push_expires_at, u.pushed_at, u.error AS push_error
  FROM sources s
  LEFT JOIN source_polls p ON p.source_id = s.id AND p.source_id > ${after}
  LEFT JOIN source_readings r ON r.source_id = s.id AND r.source_id > ${after}
  LEFT JOIN source_progress g ON g.source_id = s.id AND g.source_id > ${after}
  LEFT JOIN source_secrets k ON k.source_id = s.id AND k.source_id > ${after}
  LEFT JOIN push_subscriptions u ON u.source_id = s.id AND u.source_id > ${after}
  WHERE s.tenant_id = $1 AND s.state IN ('active', 'paused') AND s.id > ${after}`;
const DETAILS = detailsAfter("0");

export async function getSourceDetails(
  db: Queryable,
  tenantId: string,
  id: number,
): Promise<SourceDetails | undefined> {
  const [source] = await db.query<SourceDetails>(`${DETAILS} AND s.id = $2`, [tenantId, id]);
  return source;
}

export interface SourceFilter {
  type?: string;
  state?: string;
  health?: Health[];
  tag?: string;
  /** Part of the title or the address. */
  q?: string;
}

/** Given the parameters that hold a tag and a part of a title or an address, where null sets no limit, and a source's title. */
export const isSought = (tag: string, text: string, title = "coalesce(s.title, s.feed_title)") =>
  `(${tag}::text IS NULL OR folded_tags(s.tags) && ARRAY[lower(${tag})])
  AND (${text}::text IS NULL OR strpos(lower(concat(${title}, ' ', s.url)), lower(${text})) > 0)`;

/** Tests the details, as s, against a filter that is the statement's parameters from the second to the sixth. */
const PASSES_FILTER = `($2::text IS NULL OR type = $2) AND ($3::text IS NULL OR state = $3)
  AND ($4::text[] IS NULL OR health = ANY ($4)) AND ${isSought("$5", "$6", "s.title")}`;

const parametersOf = ({ type, state, health, tag, q }: SourceFilter) => [type, state, health, tag, q];

export function listSourceDetails(
  db: Queryable,
  tenantId: string,
  filter: SourceFilter,
  afterId: number,
  limit: number,
): Promise<SourceDetails[]> {
  return db.query<SourceDetails>(
    `SELECT * FROM (${detailsAfter("$7")}) s WHERE ${PASSES_FILTER} ORDER BY id LIMIT $8`,
    [tenantId, ...parametersOf(filter), afterId, limit],
  );
}

export async function findSourceIds(
  db: Queryable,
  tenantId: string,
  filter: SourceFilter & { ids?: number[]; condition?: string },
): Promise<number[]> {
  const rows = await db.query<{ id: number }>(
    `SELECT id FROM (${DETAILS}) s WHERE ${PASSES_FILTER} AND ($7::bigint[] IS NULL OR id = ANY ($7))
       AND ($8::text IS NULL OR ${conditionOf("state", "health")} = $8)`,
    [tenantId, ...parametersOf(filter), filter.ids, filter.condition],
  );
  return rows.map(({ id }) => id);
}

export function listSourcesToExport(db: Queryable, tenantId: string) {
  return db.query<ExportedSource>(
    `SELECT url, title, site_url AS "siteUrl", tags, reader, mapping, full_text, article_selector, exclude_selector
     FROM (${DETAILS}) d WHERE type = 'feed' ORDER BY id`,
    [tenantId],
  );
}
