import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { STAGES } from "../../../../db/record-dead-letters.ts";
import { TOPIC_NAMES } from "../../../../schemas/topics.ts";
import type { Caller } from "../../access.ts";
import { idFilter } from "../../shapes.ts";

export const deadLetter = z
  .object({
    id: z.int(),
    stage: z.enum(STAGES),
    source_id: z.int().nullable(),
    channel_id: z.int().nullable(),
    delivery_id: z.int().nullable().describe("Where the whole record lies, for the notifier's letters."),
    topic: z.enum(TOPIC_NAMES).nullable().describe("With partition and offset, where it lies for the other stages."),
    partition: z.int().nullable(),
    offset: z.int().nullable(),
    key: z.string().nullable(),
    error: z.string(),
    attempts: z.int(),
    failed_at: z.date(),
  })
  .meta({ id: "DeadLetter" });
export type DeadLetter = z.infer<typeof deadLetter>;

export const letterFilters = z.object({ stage: z.enum(STAGES).optional(), source_id: idFilter, channel_id: idFilter });

/** A record that could not be traced to a tenant is the operator's alone. */
const VISIBLE = "(l.tenant_id = $1 OR l.tenant_id IS NULL AND $2)";
const viewer = ({ tenantId, role }: Caller) => [tenantId, role === "operator"];

export function selectLetters(
  db: Queryable,
  caller: Caller,
  { ids, stage, source_id, channel_id }: z.infer<typeof letterFilters> & { ids?: number[] },
  beforeId = Number.MAX_SAFE_INTEGER,
  limit: number | null = null,
): Promise<DeadLetter[]> {
  return db.query(
    `SELECT l.id, l.stage, l.source_id, d.channel_id, l.delivery_id, l.topic, l.partition, l."offset", l.key, l.error,
       l.attempts, l.failed_at
     FROM dead_letters l LEFT JOIN deliveries d ON d.id = l.delivery_id
     WHERE ${VISIBLE} AND l.id < $3 AND ($5::bigint[] IS NULL OR l.id = ANY($5)) AND ($6::text IS NULL OR l.stage = $6)
       AND ($7::bigint IS NULL OR l.source_id = $7) AND ($8::bigint IS NULL OR d.channel_id = $8)
     ORDER BY l.id DESC LIMIT $4`,
    [...viewer(caller), beforeId, limit, ids, stage, source_id, channel_id],
  );
}

export async function payloadOf(db: Queryable, id: number): Promise<Buffer | null> {
  const [row] = await db.query<{ payload: Buffer | null }>("SELECT payload FROM dead_letters WHERE id = $1", [id]);
  return row?.payload ?? null;
}

/** Gives how many there were. */
export async function dropLetters(db: Queryable, caller: Caller, ids: number[]): Promise<number> {
  const sql = `DELETE FROM dead_letters l WHERE ${VISIBLE} AND id = ANY($3) RETURNING id`;
  return (await db.query(sql, [...viewer(caller), ids])).length;
}
