import { Readable } from "node:stream";
import { z } from "zod";
import type { EventFilter } from "../../../../db/events/events.ts";
import { isKeyActive } from "../../../../db/keys/keys.ts";
import { patiently } from "../../../../infra/runtime/patience.ts";
import type { Context } from "../../../runtime/context.ts";
import { Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParameter, optional, repeatable } from "../../shapes.ts";
import { ChangeWatch } from "./change-watch.ts";
import { changeEvent, formatHeartbeat, formatReady } from "./format.ts";

const HEARTBEAT_MS = 15_000;
const KEY_CHECK_MS = 1000;
const STREAMS_PER_TENANT = 500;
// One read spans this many numbers. Details can run to megabytes an item.
const SPAN = { plain: 2000, withDetails: 100 };

const eventId = optional(
  z
    .string()
    .regex(/^\d{1,15}$/, "expected the id of an event")
    .transform(Number),
);

const schema = {
  tags: ["Streams"],
  summary: "Changes to items, as server-sent events",
  description: "The first event is `ready`; the rest are `created`, `revised` and `withdrawn`.",
  querystring: z.strictObject({
    source_id: repeatable(idParameter).describe("Only these sources, and those that `tag` names."),
    tag: repeatable(z.string().refine((tag) => !tag.includes("\0"), "expected a tag")),
    after: eventId.describe("Start after this id, or with 0 at the very first change. By default, start now."),
    details: z.stringbool().default(false).describe("Adds the full text and the other details."),
  }),
  headers: z.looseObject({ "last-event-id": eventId.describe("Resume after this id. It overrides `after`.") }),
  response: {
    200: { description: "The data of each event.", content: { "text/event-stream": { schema: changeEvent } } },
  },
};

interface Subscription {
  filter: EventFilter;
  keyId: number;
  after: number;
  signal: AbortSignal;
}

/** Each stream reads the table at its own pace, so a slow client makes nothing pile up in memory. */
async function* streamEvents({ db, log }: Context, watch: ChangeWatch, { filter, keyId, after, signal }: Subscription) {
  const span = filter.withDetails ? SPAN.withDetails : SPAN.plain;
  let [cursor, sentAt, checkedAt] = [after, Date.now(), Date.now()];
  yield formatReady(cursor);
  try {
    while (!signal.aborted) {
      const head = await watch.headAfter(cursor, sentAt + HEARTBEAT_MS - Date.now(), signal);
      const upTo = Math.min(head, cursor + span);
      const events = upTo > cursor ? await patiently(log, signal, () => watch.read(filter, cursor, upTo)) : "";
      cursor = upTo;
      if (!events && Date.now() < sentAt + HEARTBEAT_MS) continue;
      if (Date.now() > checkedAt + KEY_CHECK_MS) {
        if (!(await patiently(log, signal, () => isKeyActive(db, keyId)))) return;
        checkedAt = Date.now();
      }
      yield events || formatHeartbeat(cursor);
      sentAt = Date.now();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

export const eventRoutes: Routes = (app, context) => {
  const watch = new ChangeWatch(context);
  const open = new Map<AbortController, string>();
  app.addHook("preClose", async () => {
    for (const stream of open.keys()) stream.abort();
    await watch.stop();
  });

  app.get("/api/v1/events", { schema, exposeHeadRoute: false }, async ({ query, headers, caller }, reply) => {
    const { tenantId, keyId } = caller;
    const head = await watch.refresh();
    const after = headers["last-event-id"] ?? query.after ?? head;
    if (after > head) {
      throw new Problem(409, `There is no event ${after} to resume from: the last is ${head}. Start again from 0.`);
    }
    if ([...open.values()].filter((tenant) => tenant === tenantId).length >= STREAMS_PER_TENANT) {
      throw new Problem(429, `A tenant may have ${STREAMS_PER_TENANT} streams open at once.`);
    }
    const ending = new AbortController();
    const end = () => open.delete(ending) && ending.abort();
    open.set(ending, tenantId);
    reply.raw.once("close", end);
    if (reply.raw.destroyed) end();

    const filter = { tenantId, sourceIds: query.source_id, tags: query.tag, withDetails: query.details };
    const events = streamEvents(context, watch, { filter, keyId, after, signal: ending.signal });
    // The last header stops nginx from holding events back.
    reply.type("text/event-stream").headers({ "cache-control": "no-store", "x-accel-buffering": "no" });
    return reply.send(Readable.from(events, { objectMode: false }) as never);
  });
};
