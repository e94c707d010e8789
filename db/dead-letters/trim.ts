import type { Stage } from "../../schemas/stages.ts";
import type { Queryable } from "../database.ts";

export interface Overflow {
  tenant_id: string | null;
  stage: Stage;
  /** The newest letter that is over the limit. */
  last_id: number;
}

/** A fault's letter is never over the limit, since its record is sound and waits for a retry. */
export function findOverflows(db: Queryable, kept: number): Promise<Overflow[]> {
  return db.query<Overflow>(
    `SELECT tenant_id, stage, id AS last_id
     FROM (SELECT tenant_id, stage, id, row_number() OVER (PARTITION BY tenant_id, stage ORDER BY id DESC) AS place
           FROM dead_letters WHERE NOT is_fault) ranked
     WHERE place = $1::bigint + 1`,
    [kept],
  );
}

const OVER_THE_LIMIT = "tenant_id IS NOT DISTINCT FROM $1 AND stage = $2 AND id <= $3 AND NOT is_fault";

/** The letter of a delivery stays, and can still be retried; only its copy of the alert goes. */
export async function shrinkDeliveryLetters(db: Queryable, { tenant_id, stage, last_id }: Overflow): Promise<void> {
  await db.query(
    `UPDATE dead_letters SET payload = NULL WHERE ${OVER_THE_LIMIT} AND delivery_id IS NOT NULL AND payload IS NOT NULL`,
    [tenant_id, stage, last_id],
  );
}

/** Drops up to `limit` letters of records, and adds them to the count that the status shows. */
export async function dropRecordLetters(db: Queryable, { tenant_id, stage, last_id }: Overflow, limit: number) {
  const [dropped] = await db.query<{ count: number; error: string }>(
    `WITH dropped AS (
       DELETE FROM dead_letters WHERE id = ANY (ARRAY(
         SELECT id FROM dead_letters WHERE ${OVER_THE_LIMIT} AND delivery_id IS NULL
         ORDER BY id LIMIT $4 FOR UPDATE SKIP LOCKED))
       RETURNING error
     ), counted AS (
       INSERT INTO dropped_dead_letters AS d (stage, count) SELECT $2, count(*) FROM dropped HAVING count(*) > 0
       ON CONFLICT (stage) DO UPDATE SET count = d.count + excluded.count, last_dropped_at = now()
     )
     SELECT count(*), mode() WITHIN GROUP (ORDER BY error) AS error FROM dropped HAVING count(*) > 0`,
    [tenant_id, stage, last_id, limit],
  );
  return dropped;
}
