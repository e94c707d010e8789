import { randomUUID } from "node:crypto";

import { queueAlertDeliveries } from "../../../db/deliveries/enqueue.ts";
import { until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";

/** A tenant of its own on a running pipeline, whose alerts are raised without the stages before the notifier. */
export async function newTenant(pipeline) {
  const id = randomUUID();
  const key = await pipeline.keyFor(id);
  const sourceId = await insertSource(pipeline.db, { tenant: id });
  const api = (method, path, body?) => pipeline.api(method, `/api/v1${path}`, body, { key });
  const list = async (path) => (await api("GET", path)).body.data;
  // A turn saves its deliveries first and its channel's wait after, so only its end shows when the next attempt is.
  const turnsEnded = () =>
    until(
      async () =>
        (await pipeline.db.query("SELECT FROM channels WHERE tenant_id = $1 AND leased_until > now()", [id])).length ===
        0,
    );

  return {
    id,
    key,
    sourceId,
    api,
    list,
    async addChannel(fields) {
      const { status, body } = await api("POST", "/channels", fields);
      if (status !== 201) throw new Error(body.detail);
      return body;
    },
    /** Stores an item with each title, which is also its external id, and gives the ids of their alerts. */
    async alert(titles: string[], channelIds: number[] | null = null, ruleNames = ["Rivers"]): Promise<number[]> {
      const matches = [];
      for (const name of ruleNames) {
        const [known] = await list(`/rules?name=${name}`);
        const rule = known ?? (await api("POST", "/rules", { name, include_keywords: [name] })).body;
        matches.push({ rule_id: rule.id, name, words: [] });
      }
      const changes = await store(
        pipeline.db,
        titles.map((title) => itemRecord(sourceId, title, { title })),
      );
      const alerts = await pipeline.db.transaction(async (tx) => {
        const rows = await tx.query(
          `INSERT INTO alerts (tenant_id, source_id, item_id, revision, matches)
           SELECT $1, $2, id, 1, $4 FROM unnest($3::bigint[]) id RETURNING id`,
          [
            id,
            sourceId,
            titles.map((title) => changes.find((change) => change.externalId === title)!.itemId),
            JSON.stringify(matches),
          ],
        );
        await queueAlertDeliveries(
          tx,
          id,
          rows.map((row) => row.id),
          channelIds,
        );
        return rows;
      });
      pipeline.context.nudges.emit("notifier");
      return alerts.map((alert) => alert.id);
    },
    /** Waits until exactly `count` deliveries have the status, and gives them, oldest first. */
    async deliveries(status: string, count: number) {
      const listed = () =>
        until(async () => {
          const rows = await list(`/deliveries?status=${status}&limit=1000`);
          return rows.length === count && rows.reverse();
        });
      return status === "retrying" ? listed().then(turnsEnded).then(listed) : listed();
    },
    /** Waits until the notifier has put off `count` deliveries for a digest, and gives when they are due. */
    async held(count: number): Promise<Date[]> {
      const sql = "SELECT due_at FROM deliveries WHERE tenant_id = $1 AND is_gathered AND due_at > now() ORDER BY id";
      return until(async () => {
        const rows = await pipeline.db.query(sql, [id]);
        return rows.length === count && rows.map((row) => row.due_at);
      });
    },
    /** Skips ahead to when everything in this tenant's queues is due. */
    async skipWaits() {
      await turnsEnded();
      await pipeline.db.query(
        `WITH c AS (UPDATE channels SET resume_at = now() WHERE tenant_id = $1)
         UPDATE deliveries SET due_at = now() WHERE tenant_id = $1 AND due_at > now()`,
        [id],
      );
      pipeline.context.nudges.emit("notifier");
    },
  };
}

export const titles = (count: number, word = "Flood") =>
  Array.from({ length: count }, (_, index) => `${word} ${index}`);
