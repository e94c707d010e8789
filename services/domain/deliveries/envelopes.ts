import type { Alert, Message } from "../channels/message.ts";
import type { Delivery } from "./delivery.ts";

/** One message, and the deliveries that it settles. */
export interface Envelope {
  message: Message;
  deliveries: Delivery[];
}

export function singleEnvelopes(deliveries: Delivery[]): Envelope[] {
  return deliveries.flatMap((delivery) => {
    const { content, messageId, createdAt } = delivery;
    return content ? [{ message: { ...content, id: messageId, createdAt }, deliveries: [delivery] }] : [];
  });
}

/** The next message of a digest channel: a notice on its own, a digest that was tried before, or a new digest. */
export function digestEnvelopes(deliveries: Delivery[], room: (alerts: Alert[]) => number): Envelope[] {
  const first = deliveries.find((delivery) => delivery.content !== null);
  if (!first) return [];
  if (first.content?.type === "notice") return singleEnvelopes([first]);
  const candidates = deliveries.filter(
    ({ content, digestId }) => content?.type === "alert" && digestId === first.digestId,
  );
  const alerts = candidates.flatMap(({ content }) => (content?.type === "alert" ? [content.alert] : []));
  const count = room(alerts);
  const id = first.digestId ?? first.messageId;
  const message: Message = { type: "digest", alerts: alerts.slice(0, count), id, createdAt: first.createdAt };
  return [{ message, deliveries: candidates.slice(0, count) }];
}
