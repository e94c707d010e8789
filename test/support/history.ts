// A pipeline's past, made with a normalizer that has a bug.

import { encodeItemRecord } from "../../schemas/item-record.ts";
import { diffSnapshot } from "../../services/normalizer/diff.ts";
import { isDrained, startPipeline, until } from "./pipeline.ts";
import { nextStamp, sendSnapshot, snapshotValue } from "./records.ts";

/** Waits until the normalizer, the sink and the relay have nothing left to do. */
export async function settle({ bus, db }) {
  await until(() => isDrained(bus, "snapshots", "normalizer"));
  await until(() => isDrained(bus, "items", "sink"));
  await until(async () => {
    const sql = "SELECT FROM change_counter, relay WHERE last_seq = published_seq AND NOT EXISTS (TABLE source_outbox)";
    return (await db.query(sql)).length > 0;
  });
}

/**
 * Stores a document as a faulty normalizer would have: the snapshot is true, and `fault` edits each item made from it.
 * The source's reading is moved past the snapshot, so the running normalizer leaves it alone.
 */
export async function feedWithFault({ bus, db }, sourceId, body, fault, { origin = "live" } = {}) {
  const stamp = nextStamp();
  const snapshot = snapshotValue(sourceId, body, { stamp });
  const ranges = await bus.admin.ranges("snapshots");
  const { partition, to: offset } = ranges[sourceId % ranges.length];
  const before: any = { stamp: 0, fingerprints: null, caughtUp: origin === "live" };
  const diff = diffSnapshot({ snapshot, position: { partition, offset } }, { id: sourceId } as any, before)!;
  for (const record of diff.records) {
    if (!record.entry) continue;
    fault(record.entry.item);
    record.externalId = record.entry.item.external_id;
  }
  await db.query(
    `INSERT INTO source_readings (source_id, stamp, fingerprints, caught_up, cut_off) VALUES ($1, $2, $3, true, false)
     ON CONFLICT (source_id) DO UPDATE SET stamp = $2, fingerprints = $3, token = DEFAULT`,
    [sourceId, nextStamp(), diff.reading.fingerprints],
  );
  await sendSnapshot(bus, sourceId, body, { stamp });
  await bus.send(
    "items",
    diff.records.map((record) => encodeItemRecord(bus.codec, record)),
  );
}

export const replayEnd = (api, id, options = {}) =>
  until(async () => {
    const { body } = await api("GET", `/api/v1/replays/${id}`, undefined, options);
    return body.finished_at && body;
  });

/** Runs a replay through the API, and gives it once it is over. */
export async function replay({ api }, request = {}, options = {}) {
  const { status, body } = await api("POST", "/api/v1/replays", request, options);
  if (status !== 201) throw new Error(body.detail);
  return replayEnd(api, body.id, options);
}

/** Runs services on a sandbox for as long as `work` takes. */
export async function whileRunning(
  sandbox,
  work,
  services: any = ["normalizer", "sink", "matcher", "notifier", "api"],
) {
  const pipeline = await startPipeline({ sandbox, services });
  try {
    return await work(pipeline);
  } finally {
    await pipeline.stop();
  }
}

/** Waits until every stage has read all that its topic holds, and every message has been sent. */
export async function settleAlerts(pipeline) {
  const { bus, db } = pipeline;
  await settle(pipeline);
  await until(() => isDrained(bus, "changes", "matcher"));
  const waiting =
    "SELECT FROM postponed_changes UNION ALL SELECT FROM alert_outbox UNION ALL SELECT FROM deliveries WHERE due_at IS NOT NULL";
  await until(async () => (await db.query(waiting)).length === 0);
  await until(() => isDrained(bus, "alerts", "notifier"));
}
