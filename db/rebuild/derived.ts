// What a rebuild makes again from the sources, heads and revisions that it has loaded.

import { onlyRow, type Queryable } from "../database.ts";
import { lastChangeNumber } from "../items/counters.ts";
import { markMatched } from "../rules/rules.ts";
import { beginRebuild, tenantsWithItems } from "../search/rebuild.ts";
import { tendIndex, tendToTheEnd } from "../search/upkeep.ts";

/** Holds off every writer, should one be running after all, and returns the last change's number. */
export async function lockForRebuild(tx: Queryable): Promise<number> {
  await tx.query("LOCK TABLE sources, item_heads, change_counter, relay IN EXCLUSIVE MODE; SET LOCAL jit = off");
  return lastChangeNumber(tx);
}

/** Makes sure that a table gives out no id up to `seen`, nor one that it holds. */
export async function moveSequence(
  tx: Queryable,
  table: "sources" | "item_heads" | "alerts" | "rules" | "replays",
  seen: number,
): Promise<void> {
  await tx.query(
    `SELECT setval(name, highest) FROM (
       SELECT name, greatest($2, (SELECT max(id) FROM ${table}), pg_sequence_last_value(name)) AS highest
       FROM CAST(pg_get_serial_sequence($1, 'id') AS regclass) AS name
     ) sequence WHERE highest > 0`,
    [table, seen],
  );
}

/**
 * Every change up to `seq` is in the log, and the matcher has dealt with those up to `matchedSeq`. It did so by the rules
 * of the time, so a backup's rules must not match them again.
 */
export async function catchUpCounters(tx: Queryable, seq: number, matchedSeq: number): Promise<void> {
  await tx.query("UPDATE change_counter SET last_seq = greatest(last_seq, $1)", [seq]);
  await tx.query("UPDATE relay SET published_seq = greatest(published_seq, $1)", [seq]);
  await markMatched(tx, matchedSeq);
}

/** Makes the search index afresh, and yields how many items each step added. */
export async function* reindex(tx: Queryable): AsyncGenerator<number> {
  await tx.query("TRUNCATE search_segments, search_blocks");
  for (const tenantId of await tenantsWithItems(tx)) {
    await beginRebuild(tx, tenantId);
    yield* tendToTheEnd(() => tendIndex(tx, tenantId, "wait"));
  }
}

/** The stamps of one source's records on the items topic, leaving out replays. */
export interface SeenStamps {
  source_id: number;
  oldest: number;
  newest: number;
  /** Of the last diff that is there to its end. */
  ended: number | null;
}

export async function recomputeProgress(tx: Queryable, seen: SeenStamps[]): Promise<void> {
  await tx.query("ANALYZE sources, item_heads, revisions (item_id, revision)");
  await tx.query(
    `WITH seen AS (
       SELECT * FROM json_to_recordset($1) AS seen (source_id bigint, oldest bigint, newest bigint, ended bigint)
     ), totals AS (
       SELECT h.source_id, max(r.seq) AS last_seq, max(r.committed_at) AS last_change_at,
              greatest(max(r.committed_at) FILTER (WHERE r.change = 'created'), min(h.fetched_at)) AS last_created_at,
              max(r.published_at) FILTER (WHERE r.published_at < r.committed_at + interval '24 hours') AS newest_published_at,
              count(*) FILTER (WHERE r.revision = h.head_revision AND NOT h.withdrawn) AS live_items,
              -- A diff that has aged out of the items topic ended long ago.
              max(r.stamp) FILTER (WHERE seen.oldest IS NULL OR r.stamp < seen.oldest) AS aged_stamp
       FROM known_items h JOIN revisions r ON r.item_id = h.id LEFT JOIN seen USING (source_id)
       GROUP BY h.source_id
     )
     INSERT INTO source_progress AS p
       (source_id, served_stamp, newest_stamp, last_seq, last_change_at, last_created_at, newest_published_at, live_items)
     SELECT source_id, greatest(ended, CASE WHEN s.type = 'feed' THEN aged_stamp END), greatest(newest, aged_stamp),
            last_seq, last_change_at, last_created_at, newest_published_at, live_items
     FROM totals LEFT JOIN seen USING (source_id) JOIN sources s ON s.id = source_id AND s.state <> 'erased'
     ON CONFLICT (source_id) DO UPDATE SET
       served_stamp = greatest(p.served_stamp, excluded.served_stamp),
       newest_stamp = greatest(p.newest_stamp, excluded.newest_stamp),
       last_seq = excluded.last_seq, last_change_at = excluded.last_change_at, live_items = excluded.live_items,
       last_created_at = greatest(p.last_created_at, excluded.last_created_at),
       newest_published_at = greatest(p.newest_published_at, excluded.newest_published_at)`,
    [JSON.stringify(seen)],
  );
}

/**
 * A backup's positions, fingerprints and validators have since been overtaken. Without them the next poll
 * compares every entry with what is stored, and what is new in it is news and not backlog.
 */
export async function forgetWhatWasPolled(tx: Queryable): Promise<void> {
  await tx.query(
    `DELETE FROM read_positions;
     UPDATE source_readings SET fingerprints = NULL, token = DEFAULT;
     INSERT INTO source_readings AS r (source_id, stamp, caught_up, cut_off)
     SELECT source_id, coalesce(newest_stamp, 0), served_stamp IS NOT NULL, false
     FROM source_progress JOIN sources s ON s.id = source_id WHERE s.type = 'feed'
     ON CONFLICT (source_id) DO UPDATE SET stamp = excluded.stamp, caught_up = r.caught_up OR excluded.caught_up
       WHERE excluded.stamp > r.stamp;
     UPDATE source_polls poll SET stamp = p.newest_stamp FROM source_progress p
       WHERE p.source_id = poll.source_id AND p.newest_stamp > poll.stamp;
     SELECT count(restart_polling(s)) FROM sources s`,
  );
}

export async function countLiveItems(db: Queryable): Promise<number> {
  return onlyRow(await db.query<{ count: number }>("SELECT count(*) FROM item_heads WHERE NOT withdrawn")).count;
}
