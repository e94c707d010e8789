import type { Extras } from "../../schemas/item.ts";
import {
  AWAITED_SECONDS,
  BACKFILL_GAP_SECONDS,
  type Linked,
  leadsElsewhere,
  RETRYING,
} from "../../services/domain/articles/visits.ts";
import { articleUrlOf } from "../../services/domain/links/unwrap.ts";
import { siteOf } from "../../services/domain/sources/address.ts";
import { bigintArray, textArray } from "../columns.ts";
import { onlyRow, type Queryable } from "../database.ts";
import type { StoredChange } from "../items/heads.ts";
import { holdSources } from "../sources/hold.ts";

interface Link {
  id: number;
  revision: number;
  url: string | null;
  extras?: Extras | null | undefined;
}

/** The parameters $1 to $4 of `LINKS`. A link that is no web address is left out. */
function linkColumns(links: Link[]): Buffer[] {
  const pages = links.flatMap(({ id, revision, url, extras }) => {
    const address = URL.parse(articleUrlOf({ item: { url }, extras: extras ?? undefined }) ?? "");
    if (address?.protocol !== "http:" && address?.protocol !== "https:") return [];
    return { id, revision, url: address.href.replace(/#.*/s, "") };
  });
  return [
    bigintArray(pages.map(({ id }) => id)),
    bigintArray(pages.map(({ revision }) => revision)),
    textArray(pages.map(({ url }) => siteOf(url))),
    textArray(pages.map(({ url }) => url)),
  ];
}

const COLUMNS = "item_id, revision, site, url, source_id, tenant_id";
const LINKS = `unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[]) WITH ORDINALITY AS l (item_id, revision, site, url, place),
  LATERAL (SELECT source_id, tenant_id FROM item_heads WHERE id = l.item_id OFFSET 0) h`;

const isNewPage = (before: Linked | null | undefined, after: Linked) => !before || leadsElsewhere(before, after);

/** Call it before the changes' revisions are inserted. An edit counts only if it leads to another page. */
async function withNewPages(tx: Queryable, changes: StoredChange[]): Promise<StoredChange[]> {
  const edited = changes.flatMap(({ itemId, revision }) => (revision > 1 ? itemId : []));
  const earlier =
    edited.length === 0
      ? []
      : await tx.query<{ id: number; url: string | null; title: string | null }>(
          `SELECT id, url, title FROM unnest($1::bigint[]) id,
             LATERAL (SELECT url, title FROM revisions WHERE item_id = id AND change <> 'withdrawn' ORDER BY revision DESC LIMIT 1) r`,
          [bigintArray(edited)],
        );
  const before = new Map(earlier.map((row) => [row.id, row]));
  return changes.filter(({ itemId, entry }) => entry && isNewPage(before.get(itemId), entry.item));
}

/** Queues the pages of what is news among these changes, whose sources read full text, and marks those changes. */
export async function queueNewPages(tx: Queryable, changes: StoredChange[]): Promise<void> {
  const live = changes.filter(({ provenance }) => provenance.origin === "live");
  const latest = new Map((await withNewPages(tx, live)).map((change) => [change.itemId, change]));
  if (latest.size === 0) return;
  for (const change of latest.values()) change.hasNewPage = true;
  const links = [...latest.values()].map(({ itemId: id, revision, entry }) => ({
    id,
    revision,
    url: entry?.item.url ?? null,
    extras: entry?.extras,
  }));
  await tx.query(
    `INSERT INTO page_queue (${COLUMNS}, awaited_until)
     SELECT ${COLUMNS}, now() + make_interval(secs => $5) FROM ${LINKS} ORDER BY item_id
     ON CONFLICT (item_id) DO UPDATE SET (revision, site, url, awaited_until, due_at, stamp, attempts) =
       (excluded.revision, excluded.site, excluded.url, excluded.awaited_until, DEFAULT, DEFAULT, DEFAULT)`,
    [...linkColumns(links), AWAITED_SECONDS],
  );
}

export interface Backfill {
  /** The most items to take, newest first. */
  limit: number;
  since?: string | undefined;
  /** Also those whose page gave no article. */
  retry: boolean;
}

/** Queues the pages of a source's stored items, each behind what its site already has waiting. They raise no alert. */
export async function queueOldPages(tx: Queryable, sourceId: number, { limit, since, retry }: Backfill) {
  await holdSources(tx, [sourceId]);
  const links = await tx.query<Link>(
    `SELECT h.id, h.revision, r.url, r.extras
     FROM item_heads h, LATERAL (SELECT url, extras FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r
     WHERE h.source_id = $1 AND NOT h.withdrawn AND r.url IS NOT NULL
       AND ($3::timestamptz IS NULL OR coalesce(h.published_at, h.fetched_at) >= $3)
       AND NOT EXISTS (SELECT FROM page_queue WHERE item_id = h.id)
       AND NOT EXISTS (SELECT FROM articles WHERE item_id = h.id AND (reason IS NULL OR NOT $4))
     ORDER BY coalesce(h.published_at, h.fetched_at) DESC, h.id LIMIT $2`,
    [sourceId, limit, since, retry],
  );
  return queueBehindOthers(tx, sourceId, links);
}

const LINKED = "json_build_object('url', url, 'title', title)";

interface Unread extends Link, Linked {
  /** The item as it was when its page was last read. */
  read: Linked | null;
  is_retrying: boolean;
  /** Its live changes since then. */
  news: [before: Linked | null, after: Linked][];
}

/**
 * Queues the pages that a lost queue held: those of news, where nothing has had the last word on the item's present page.
 * Nothing records when a source began to read full text, so this goes back to its first such article, and at least a day.
 */
export async function queueForgottenPages(tx: Queryable): Promise<void> {
  const sources = await tx.query<{ id: number; since: Date | null }>(
    `SELECT id, least((SELECT committed_at - interval '1 day' FROM revisions ORDER BY seq DESC LIMIT 1),
                      (SELECT to_timestamp(min(stamp) / 1e6) FROM articles WHERE source_id = s.id AND origin = 'live')) AS since
     FROM sources s WHERE full_text AND state IN ('active', 'paused') ORDER BY id`,
  );
  for (const { id, since } of sources) {
    const links = await tx.query<Unread>(
      `SELECT h.id, h.revision, r.url, r.title, r.extras, is_retrying, coalesce(news, '[]') AS news,
              (SELECT ${LINKED} FROM revisions WHERE item_id = h.id AND revision = a.revision) AS read
       FROM item_heads h LEFT JOIN articles a ON a.item_id = h.id AND a.reason IS DISTINCT FROM $3,
         LATERAL (SELECT url, title, extras FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r,
         LATERAL (SELECT EXISTS (SELECT FROM articles WHERE item_id = h.id AND reason = $3) AS is_retrying) retry,
         LATERAL (SELECT json_agg(json_build_array(before, after)) AS news
                  FROM (SELECT *, lag(${LINKED}) OVER (ORDER BY revision) AS before, ${LINKED} AS after
                        FROM revisions WHERE item_id = h.id AND change <> 'withdrawn') steps
                  WHERE revision > coalesce(a.revision, 0) AND origin = 'live' AND committed_at >= $2) live
       WHERE h.source_id = $1 AND NOT h.withdrawn AND h.revision > coalesce(a.revision, 0)
         AND (is_retrying OR news IS NOT NULL)
       ORDER BY h.id DESC`,
      [id, since, RETRYING],
    );
    const unread = links.filter(
      (link) => isNewPage(link.read, link) && (link.is_retrying || link.news.some((step) => isNewPage(...step))),
    );
    if (unread.length > 0) await queueBehindOthers(tx, id, unread);
  }
}

async function queueBehindOthers(tx: Queryable, sourceId: number, links: Link[]) {
  const rows = await tx.query<{ queued: number; done_by: Date | null }>(
    `WITH ends AS (
       SELECT site, max(due_at) AS last FROM page_queue
       WHERE awaited_until IS NULL AND attempts = 0 AND tenant_id = (SELECT tenant_id FROM sources WHERE id = $6) GROUP BY site
     ), added AS (
       INSERT INTO page_queue (${COLUMNS}, due_at)
       SELECT ${COLUMNS}, greatest(now(), last + make_interval(secs => $5))
                          + make_interval(secs => $5 * (row_number() OVER (PARTITION BY site ORDER BY place) - 1))
       FROM (SELECT * FROM ${LINKS}) l LEFT JOIN ends USING (site) ORDER BY item_id
       ON CONFLICT DO NOTHING RETURNING due_at
     )
     SELECT count(*) AS queued, max(due_at) AS done_by FROM added`,
    [...linkColumns(links), BACKFILL_GAP_SECONDS, sourceId],
  );
  return onlyRow(rows);
}
