// Comparing a replay's results with the items. Its tables fill faster than their statistics, so every join here is
// written as a look-up by key (a subquery, or LATERAL with OFFSET 0).

import type { ItemRecord } from "../../schemas/item-record.ts";
import { MARK_LENGTHS } from "../../services/domain/feed/ids.ts";
import { isoText } from "../columns.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { CONTENT_FIELDS } from "../items/content-columns.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";
import { KEPT_DIFFERENCES, type Plan, type Replay, type ReplayCounts } from "./replays.ts";

export const ACTIONS = ["add", "change", "withdraw"] as const;
export type Action = (typeof ACTIONS)[number];

const KEPT_DAYS = 30;

const CAME_FROM_THE_RANGE = `(SELECT true FROM replay_snapshots
  WHERE replay_id = $1 AND source_id = h.source_id AND stamp = h.stamp)`;
const HAS_LATER_SNAPSHOTS =
  "($3 AND EXISTS (SELECT FROM source_readings WHERE source_id = s.source_id AND stamp > s.stamp))";
const RESULT_OF_H = "replay_results WHERE replay_id = $1 AND source_id = h.source_id AND external_id = h.external_id";
const REVISION_OF_H = "revisions WHERE item_id = h.item_id AND revision = h.revision";

// A result bears the stamp of the snapshot in which its entry last changed, and holds for the later ones that the replay
// read. So it may replace an item that came from one of those, and no other item that is newer. An item keeps its stamp while
// its entry stays the same, so one with an earlier stamp may yet be what a snapshot after the range says.
const MENDS = `
  SELECT r.external_id, h.id AS item_id, h.revision,
         -- A complete feed is served as of its last stored snapshot, so its items keep their stamps.
         CASE WHEN s.complete THEN h.stamp ELSE greatest(r.stamp, h.stamp) END AS stamp,
         CASE WHEN r.content_hash IS NULL THEN 'withdraw' WHEN NOT h.withdrawn THEN 'change' ELSE 'add' END AS finding,
         h.stamp = r.stamp AND NOT h.withdrawn AND r.content_hash IS NOT NULL AS is_same_version, h.content_hash AS stored_hash,
         r.content_hash AS new_hash
  FROM replay_results r
  LEFT JOIN LATERAL (SELECT * FROM item_heads WHERE source_id = r.source_id AND external_id = r.external_id OFFSET 0) h ON true
  WHERE r.replay_id = $1 AND r.source_id = s.source_id AND r.differs AND r.content_hash IS DISTINCT FROM h.content_hash
    AND CASE WHEN h.stamp > r.stamp THEN r.content_hash IS NOT NULL AND ${CAME_FROM_THE_RANGE}
             WHEN h.stamp < r.stamp THEN NOT ${HAS_LATER_SNAPSHOTS}
             ELSE true END`;

const ORPHANS = `
  SELECT h.external_id, h.id, h.revision, h.stamp, 'orphan', false, h.content_hash, NULL FROM item_heads h
  WHERE h.source_id = s.source_id AND NOT h.withdrawn AND ${CAME_FROM_THE_RANGE}
    AND (SELECT true FROM ${RESULT_OF_H} AND (content_hash IS NOT NULL OR stamp >= h.stamp)) IS NULL`;

const MARK = `'#(${MARK_LENGTHS.map((length) => `[0-9a-f]{${length}}`).join("|")})$'`;
const IS_MARKED = `external_id ~ ${MARK}`;
const CLAIMED_ID = `regexp_replace(external_id, ${MARK}, '')`;

// Entries that claim one id, and those of a feed whose ids are unsteady, are told apart by what their feed held before,
// which a replay cannot know. So it may give one of them another's id, and can be sure of an entry only if one snapshot
// gave it the same id both times, and gave no other id to what is stored. Of a shared id, only a marked one shows that.
const SHARED_IDS = `
  SELECT jsonb_object_agg(claimed, true) AS ids FROM (
    SELECT DISTINCT ${CLAIMED_ID} AS claimed FROM item_heads
    WHERE source_id = s.source_id AND external_id LIKE '%#%' AND ${IS_MARKED}) stored`;
const IDS_STILL_SHARED = `
  SELECT jsonb_object_agg(claimed, true) AS ids FROM (
    SELECT DISTINCT ${CLAIMED_ID} AS claimed FROM replay_results
    WHERE replay_id = $1 AND source_id = s.source_id AND once_shared.ids IS NOT NULL) given
  WHERE once_shared.ids ? claimed`;

const HAS_UNSTEADY_IDS = "(s.has_mapped OR (SELECT has_mapped FROM source_readings WHERE source_id = s.source_id))";
const IS_SURE = `(is_same_version AND NOT EXISTS (
  SELECT FROM replay_results WHERE replay_id = $1 AND source_id = s.source_id AND content_hash = stored_hash))`;

/** Names one change to one item. */
const HASH = "hashtextextended(concat_ws(' ', s.source_id, finding, new_hash, external_id), 0)";
const PREVIEWED = "(SELECT unnest(shown) FROM replays WHERE id = $4)";

// Which items a complete feed has is for its next poll to say: the live normalizer would never withdraw one added here.
const PLAN = `
  WITH found AS (
    SELECT s.source_id, external_id, item_id, revision, f.stamp, finding, ${HASH} AS hash,
           CASE WHEN shared_ids IS NOT NULL AND shared_ids ? ${CLAIMED_ID} AND (${IS_MARKED} AND ${IS_SURE}) IS NOT true THEN 'ambiguous'
                WHEN ${HAS_UNSTEADY_IDS} AND ${IS_SURE} IS NOT true THEN 'ambiguous'
                WHEN $4::integer IS NOT NULL AND (finding <> 'orphan' OR $2 OR s.complete) AND ${HASH} NOT IN ${PREVIEWED} THEN 'not_previewed'
                WHEN s.complete AND finding <> 'change' THEN 'defer'
                WHEN finding = 'orphan' AND $2 THEN 'withdraw' ELSE finding END AS action
    FROM replay_sources s, LATERAL (${SHARED_IDS}) once_shared, LATERAL (${IDS_STILL_SHARED}) shared,
      -- Naming the ids here has them found once for each source, and not for each finding.
      LATERAL (SELECT *, shared.ids AS shared_ids FROM (${MENDS} UNION ALL ${ORPHANS}) findings OFFSET 0) f
    WHERE s.replay_id = $1
  ), planned AS (
    INSERT INTO replay_plans (replay_id, position, source_id, external_id, action, stamp, item_id, revision)
    SELECT $1, row_number() OVER (ORDER BY source_id, external_id), source_id, external_id, action, stamp, item_id, revision
    FROM found WHERE action IN ('add', 'change', 'withdraw')
  ), deferred AS (
    UPDATE replay_sources SET deferred = true
    WHERE replay_id = $1 AND source_id = ANY(ARRAY(SELECT DISTINCT source_id FROM found WHERE action = 'defer'))
  )
  SELECT (SELECT count(content_hash) FROM replay_results WHERE replay_id = $1)
           - count(*) FILTER (WHERE finding IN ('add', 'change')) AS unchanged,
         count(*) FILTER (WHERE action = 'add') AS added, count(*) FILTER (WHERE action = 'change') AS changed,
         count(*) FILTER (WHERE action = 'withdraw') AS withdrawn, count(*) FILTER (WHERE action = 'orphan') AS orphaned,
         count(*) FILTER (WHERE action = 'defer') AS deferred, count(*) FILTER (WHERE action = 'ambiguous') AS ambiguous,
         count(*) FILTER (WHERE action = 'not_previewed') AS not_previewed,
         (array_agg(hash) FILTER (WHERE NOT $5 AND action IN ('add', 'change', 'withdraw', 'defer')))::text AS shown
  FROM found`;

export async function makePlan(tx: Queryable, { id, prune, until, preview_id, apply }: Replay): Promise<Plan> {
  // Estimates for these look-ups are high enough to set off compilation, which takes longer than the query.
  await tx.query("SET LOCAL jit = off");
  const { shown, ...counts } = onlyRow(
    await tx.query<ReplayCounts & Pick<Plan, "shown">>(PLAN, [id, prune, until !== null, preview_id, apply]),
  );
  return { shown, counts: preview_id === null ? { ...counts, not_previewed: undefined } : counts };
}

/** How many of the changed items differ in each field. */
export async function countChangedFields(tx: Queryable, replayId: number): Promise<Record<string, number>> {
  const counts = await tx.query<Record<string, number>>(
    `SELECT ${CONTENT_FIELDS.map((field) => `count(*) FILTER (WHERE r.${field} IS DISTINCT FROM was.${field}) AS ${field}`)}
     FROM replay_plans h, LATERAL (SELECT * FROM ${RESULT_OF_H} OFFSET 0) r, LATERAL (SELECT * FROM ${REVISION_OF_H} OFFSET 0) was
     WHERE h.replay_id = $1 AND h.action = 'change'`,
    [replayId],
  );
  return Object.fromEntries(Object.entries(onlyRow(counts)).filter(([, count]) => count > 0));
}

interface PlanRow extends EntryRow {
  action: Action;
  stamp: number;
  partition: number | null;
  offset: number | null;
}

/** The records for the places in the plan above `after`, up to and including `last`. */
export async function plannedRecords(
  db: Queryable,
  replayId: number,
  after: number,
  last: number,
): Promise<ItemRecord[]> {
  const rows = await db.query<PlanRow>(
    `SELECT h.action, h.stamp, r.snapshot_partition AS partition, r.snapshot_offset AS offset, ${ENTRY_COLUMNS}
     FROM replay_plans h LEFT JOIN LATERAL (SELECT * FROM ${RESULT_OF_H} OFFSET 0) r ON true
     WHERE h.replay_id = $1 AND h.position > $2 AND h.position <= $3`,
    [replayId, after, last],
  );
  return rows.map((row) => ({
    sourceId: row.source_id,
    externalId: row.external_id,
    entry: row.action === "withdraw" ? null : entryOf(row),
    provenance: {
      observed_at: row.stamp,
      replay: replayId,
      origin: "replay",
      snapshot: row.partition === null || row.offset === null ? null : { partition: row.partition, offset: row.offset },
      ends_diff: false,
      condition: row.action === "add" ? "if_absent" : "if_live",
    },
  }));
}

export interface PlannedDifference {
  position: number;
  action: Action;
  source_id: number;
  external_id: string;
  item_id: number | null;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}

export function listDifferences(
  db: Queryable,
  replayId: number,
  after: number,
  limit: number,
): Promise<PlannedDifference[]> {
  const content = `json_build_object(${CONTENT_FIELDS.map(
    (field) => `'${field}', ${field === "published_at" ? isoText(field) : field}`,
  )})`;
  return db.query(
    `SELECT position, action, source_id, external_id, item_id,
            (SELECT ${content} FROM ${REVISION_OF_H} AND h.action <> 'add') AS before,
            (SELECT ${content} FROM ${RESULT_OF_H} AND h.action <> 'withdraw') AS after
     FROM replay_plans h WHERE replay_id = $1 AND position > $2 AND position <= $4 ORDER BY position LIMIT $3`,
    [replayId, after, limit, KEPT_DIFFERENCES],
  );
}

/** Has each complete feed whose membership is wrong polled and compared afresh, as after a rebuild. */
export async function repollDeferred(tx: Queryable, replayId: number): Promise<void> {
  const deferred = "ANY(ARRAY(SELECT source_id FROM replay_sources WHERE replay_id = $1 AND deferred))";
  await tx.query(`UPDATE source_readings SET fingerprints = NULL, token = DEFAULT WHERE source_id = ${deferred}`, [
    replayId,
  ]);
  await tx.query(`SELECT restart_polling(s) FROM sources s WHERE id = ${deferred} ORDER BY id`, [replayId]);
}

/** Drops the working rows of replays that are over, and later the differences that were kept to be shown. */
export async function tidyReplays(db: Queryable): Promise<void> {
  const due = await db.query<{ id: number; kept: number }>(
    `SELECT id, CASE WHEN finished_at > now() - make_interval(days => $1) THEN $2 ELSE 0 END AS kept FROM replays
     WHERE finished_at IS NOT NULL AND (NOT tidied OR (finished_at <= now() - make_interval(days => $1)
       AND (shown IS NOT NULL OR (SELECT true FROM replay_plans WHERE replay_id = id LIMIT 1))))`,
    [KEPT_DAYS, KEPT_DIFFERENCES],
  );
  for (const { id, kept } of due) {
    await db.query(
      `WITH sources AS (DELETE FROM replay_sources WHERE replay_id = $1),
         snapshots AS (DELETE FROM replay_snapshots WHERE replay_id = $1),
         plans AS (DELETE FROM replay_plans WHERE replay_id = $1 AND position > $2),
         results AS (DELETE FROM replay_results WHERE replay_id = $1 AND (source_id, external_id) NOT IN
           (SELECT source_id, external_id FROM replay_plans WHERE replay_id = $1 AND position <= $2))
       UPDATE replays SET tidied = true, shown = CASE WHEN $2 > 0 THEN shown END WHERE id = $1`,
      [id, kept],
    );
  }
}
