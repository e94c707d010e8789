// What is left to do after an erasure has committed.
import { onlyRow, type Queryable } from "../database.ts";
import { NEEDLESSLY_NAMED } from "./marks.ts";

// Longer than a poll or a parse that was under way can take to write its outcome.
const SWEEP_AFTER_SECONDS = 120;

export async function scheduleSweeps(tx: Queryable, sourceId: number): Promise<void> {
  await tx.query(
    `INSERT INTO erasures AS e (source_id, sweep_at) VALUES ($1, now() + make_interval(secs => $2))
     ON CONFLICT (source_id) DO UPDATE SET erased_at = now(), sweep_at = least(e.sweep_at, excluded.sweep_at)`,
    [sourceId, SWEEP_AFTER_SECONDS],
  );
}

/** Takes a source whose sweep is due, and schedules the next in a day, until `forMs` have passed since its erasure. */
export async function takeDueSweep(tx: Queryable, forMs: number) {
  const [due] = await tx.query<{ source_id: number; is_last: boolean; is_erased: boolean }>(
    `UPDATE erasures SET sweep_at = now() + interval '24 hours'
     WHERE source_id = (SELECT source_id FROM erasures WHERE sweep_at <= now() LIMIT 1 FOR UPDATE SKIP LOCKED)
     RETURNING source_id, erased_at + $1 * interval '1 millisecond' <= now() AS is_last,
               (SELECT state = 'erased' FROM sources WHERE id = source_id) AS is_erased`,
    [forMs],
  );
  if (due?.is_last) await tx.query("DELETE FROM erasures WHERE source_id = $1", [due.source_id]);
  return due;
}

export async function erasureWork(db: Queryable): Promise<{ sweeps: boolean; tombstones: boolean; ids: boolean }> {
  return onlyRow(
    await db.query(
      `SELECT EXISTS (SELECT FROM erasures WHERE sweep_at <= now()) AS sweeps, EXISTS (TABLE erased_keys) AS tombstones,
              EXISTS (${NEEDLESSLY_NAMED}) AS ids`,
    ),
  );
}

/** Keys that are to get a tombstone with no withdrawal before it, since no mark stands for them. */
export async function queueErasedKeys(tx: Queryable, keys: string[]): Promise<void> {
  await tx.query("INSERT INTO erased_keys (key) SELECT unnest($1::text[])", [keys]);
}

/** Commit only once their tombstones are published. */
export async function takeErasedKeys(tx: Queryable, limit: number): Promise<string[]> {
  const rows = await tx.query<{ key: string }>(
    "DELETE FROM erased_keys WHERE id = ANY(ARRAY(SELECT id FROM erased_keys ORDER BY id LIMIT $1)) RETURNING key",
    [limit],
  );
  return rows.map((row) => row.key);
}
