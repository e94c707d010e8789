import { z } from "zod";
import type { StoredEvent } from "../../../../db/events/events.ts";
import { frozenItem } from "../../shapes.ts";

const RECONNECT_MS = 1000;
const text = z.string().nullable();

export const changeEvent = z
  .object({
    seq: z.int().describe("The event's id."),
    change: z.enum(["created", "revised", "withdrawn"]).describe("The event's name."),
    origin: z.enum(["live", "backlog", "replay"]),
    item_id: z.int(),
    source_id: z.int(),
    source_title: text,
    external_id: z.string().describe("Empty if the item has been erased or has expired. `item_id` always names it."),
    revision: z.int(),
    fetched_at: z.iso.datetime(),
    committed_at: z.iso.datetime(),
    item: frozenItem.nullable().describe("Null for a withdrawal."),
    details: z
      .unknown()
      .optional()
      .describe("With `details=true`: what the item cannot hold, as on the changes topic."),
  })
  .meta({ id: "ChangeEvent" });

export function formatChange(event: StoredEvent, withDetails: boolean): string {
  const { seq, change, origin, item_id, source_id, source_title, external_id, revision, item, details } = event;
  const data: z.infer<typeof changeEvent> = {
    seq,
    change,
    origin,
    item_id,
    source_id,
    source_title,
    external_id,
    revision,
    fetched_at: new Date(event.fetched_at).toISOString(),
    committed_at: new Date(event.committed_at).toISOString(),
    item,
    ...(withDetails && { details }),
  };
  return `id: ${seq}\nevent: ${change}\ndata: ${JSON.stringify(data)}\n\n`;
}

/** Gives a client an id to resume from, even if it is cut off before its first change. */
export const formatReady = (seq: number) =>
  `retry: ${RECONNECT_MS}\nid: ${seq}\nevent: ready\ndata: {"seq":${seq}}\n\n`;

/** Keeps proxies from closing a quiet stream, and moves the client's id past changes that were not for it. */
export const formatHeartbeat = (seq: number) => `: heartbeat\nid: ${seq}\n\n`;
