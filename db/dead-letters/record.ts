import type { Stage } from "../../schemas/stages.ts";
import type { IncomingRecord, Topic } from "../../schemas/topics.ts";
import { storableText } from "../columns.ts";
import type { Queryable } from "../database.ts";

const PAYLOAD_BYTES = 8192;
const ERROR_CHARACTERS = 2000;

export interface NewDeadLetter {
  stage: Stage;
  error: string;
  /** Taken from the source when absent. A letter with no tenant is the operator's alone. */
  tenantId?: string;
  sourceId?: number;
  record?: { topic: Topic } & Pick<IncomingRecord, "partition" | "offset" | "key">;
  deliveryId?: number;
  payload: Uint8Array | null;
  attempts?: number;
}

const storable = (text: string) => storableText(text.slice(0, ERROR_CHARACTERS));

/** A record or delivery that fails again is still one letter. */
export async function recordDeadLetters(db: Queryable, letters: NewDeadLetter[]): Promise<void> {
  if (letters.length === 0) return;
  await db.query(
    `INSERT INTO dead_letters (stage, tenant_id, source_id, topic, partition, "offset", key, delivery_id, payload, error, attempts)
     SELECT l.stage, coalesce(l.tenant_id, s.tenant_id), s.id, l.topic, l.partition, l."offset", l.key, l.delivery_id,
            decode(l.payload, 'base64'), l.error, l.attempts
     FROM json_to_recordset($1) AS l (stage text, tenant_id text, source_id bigint, topic text, partition integer,
                                      "offset" bigint, key text, delivery_id bigint, payload text, error text, attempts integer)
     LEFT JOIN sources s ON s.id = l.source_id
     WHERE s.state IS DISTINCT FROM 'erased'
     ON CONFLICT DO NOTHING`,
    [JSON.stringify(letters.map(toRow))],
  );
}

function toRow({ stage, tenantId, sourceId, record, deliveryId, payload, error, attempts = 1 }: NewDeadLetter) {
  return {
    stage,
    tenant_id: tenantId,
    source_id: sourceId,
    topic: record?.topic,
    partition: record?.partition,
    offset: record?.offset,
    key: record?.key && storable(record.key),
    delivery_id: deliveryId,
    payload: payload && Buffer.from(payload.subarray(0, PAYLOAD_BYTES)).toString("base64"),
    error: storable(error),
    attempts,
  };
}
