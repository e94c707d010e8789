import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { DELIVERY_STATES, sendAgain } from "../../../../db/deliveries.ts";
import { RESULTS } from "../../../domain/channel/outcome.ts";
import { newestFirst, pageOf, pageQuery } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idFilter, idParams } from "../../shapes.ts";

const delivery = z
  .object({
    id: z.int(),
    alert_id: z.int().nullable(),
    notice_id: z.int().nullable(),
    channel_id: z.int(),
    channel_name: z.string(),
    subject: z.string().nullable().describe("The item's title or summary, or the notice's text."),
    status: z.enum(DELIVERY_STATES),
    attempts: z.int(),
    last_error: z.string().nullable(),
    next_attempt_at: z.date().nullable(),
    sent_at: z.date().nullable(),
    created_at: z.date(),
  })
  .meta({ id: "Delivery" });

const attempt = z
  .object({
    number: z.int(),
    started_at: z.date(),
    duration_ms: z.int(),
    result: z.enum(RESULTS),
    status_code: z.int().nullable(),
    error: z.string().nullable(),
  })
  .meta({ id: "DeliveryAttempt" });

const deliveryWithLog = delivery
  .extend({ log: z.array(attempt).describe("The last 100 attempts, oldest first. They are kept for 30 days.") })
  .meta({ id: "DeliveryWithLog" });

export type Delivery = z.infer<typeof delivery>;
export type DeliveryWithLog = z.infer<typeof deliveryWithLog>;

const filters = z.object({ alert_id: idFilter, channel_id: idFilter, status: z.enum(DELIVERY_STATES).optional() });

function selectDeliveries(
  db: Queryable,
  tenantId: string,
  { id, alert_id, channel_id, status }: z.infer<typeof filters> & { id?: number },
  beforeId = Number.MAX_SAFE_INTEGER,
  limit = 1,
): Promise<Delivery[]> {
  return db.query(
    `SELECT d.id, d.alert_id, d.notice_id, d.channel_id, c.name AS channel_name, d.status, d.attempts, d.last_error,
       d.sent_at, d.created_at, coalesce(r.title, r.summary, n.message) AS subject,
       CASE WHEN d.due_at IS NOT NULL AND c.status = 'active' THEN greatest(d.due_at, c.resume_at) END AS next_attempt_at
     FROM (SELECT * FROM deliveries
           WHERE tenant_id = $1 AND id < $2 AND ($4::bigint IS NULL OR id = $4) AND ($5::bigint IS NULL OR alert_id = $5)
             AND ($6::bigint IS NULL OR channel_id = $6) AND ($7::text IS NULL OR status = $7)
           ORDER BY id DESC LIMIT $3) d
     JOIN channels c ON c.id = d.channel_id
     LEFT JOIN alerts a ON a.id = d.alert_id
     LEFT JOIN revisions r ON r.item_id = a.item_id AND r.revision = a.revision
     LEFT JOIN notices n ON n.id = d.notice_id
     ORDER BY d.id DESC`,
    [tenantId, beforeId, limit, id, alert_id, channel_id, status],
  );
}

async function attemptsOf(db: Queryable, deliveryId: number): Promise<DeliveryWithLog["log"]> {
  const sql = "SELECT * FROM delivery_attempts WHERE delivery_id = $1 ORDER BY number DESC LIMIT 100";
  return (await db.query<DeliveryWithLog["log"][number]>(sql, [deliveryId])).reverse();
}

/** Of these deliveries, those that sending again would only turn back into dead letters. */
export async function onDisabledChannels(db: Queryable, deliveryIds: number[]): Promise<Set<number>> {
  const rows = await db.query<{ id: number }>(
    "SELECT d.id FROM deliveries d JOIN channels c ON c.id = d.channel_id WHERE d.id = ANY($1) AND c.status = 'disabled'",
    [deliveryIds],
  );
  return new Set(rows.map((row) => row.id));
}

export const CHANNEL_IS_DISABLED = "Its channel is disabled. Correct or resume the channel first.";

const tags = ["Deliveries"];

export const deliveryLogRoutes: Routes = (app, { db, nudges }) => {
  const ownDelivery = async (tenantId: string, id: number) =>
    found((await selectDeliveries(db, tenantId, { id }))[0], "delivery");

  app.get(
    "/api/v1/deliveries",
    {
      schema: {
        tags,
        summary: "List deliveries, newest first",
        querystring: pageQuery.extend(filters.shape),
        response: { 200: pageOf(delivery) },
      },
    },
    ({ caller, query }) =>
      newestFirst(query, (beforeId, limit) => selectDeliveries(db, caller.tenantId, query, beforeId, limit)),
  );

  app.get(
    "/api/v1/deliveries/:id",
    {
      schema: {
        tags,
        summary: "Show a delivery and its attempts",
        params: idParams,
        response: { 200: deliveryWithLog },
      },
    },
    async ({ caller, params }) => ({
      ...(await ownDelivery(caller.tenantId, params.id)),
      log: await attemptsOf(db, params.id),
    }),
  );

  app.post(
    "/api/v1/deliveries/:id/resend",
    { schema: { tags, summary: "Send a finished delivery again", params: idParams, response: { 202: delivery } } },
    async ({ caller, params }, reply) => {
      const { id } = await ownDelivery(caller.tenantId, params.id);
      if ((await onDisabledChannels(db, [id])).has(id)) throw new Problem(409, CHANNEL_IS_DISABLED);
      if ((await sendAgain(db, [id])).length === 0)
        throw new Problem(409, "The delivery is still in its channel's queue.");
      const queued = await ownDelivery(caller.tenantId, id);
      nudges.emit("notifier");
      return reply.code(202).send(queued);
    },
  );
};
