import { type ChannelType, driverFor } from "../channels/channel.ts";
import { type Entry, sectionsOf } from "../channels/digest.ts";
import { MOST_MENTIONS } from "../channels/mentions.ts";
import type { Content, Digest, Message } from "../channels/message.ts";
import { mostThatFit } from "../channels/shorten.ts";
import { templateOf } from "../channels/templates/template.ts";
import { isPeriodic, type Timing } from "../channels/timing.ts";
import type { Delivery } from "./delivery.ts";

/** One message, and the deliveries that it settles. */
export interface Envelope {
  message: Message;
  deliveries: Delivery[];
}

/** What decides the form of a channel's messages. */
export interface Presentation extends Timing {
  type: ChannelType;
  template: string | null;
}

/** No digest lists more. */
export const DIGEST_ENTRIES = 500;

/** A body that is all a template's has no layout to fall back on. */
export function canShowDigests({ type, template }: Presentation): boolean {
  return !driverFor(type).markup.isJson || (templateOf(type, template)?.showsDigests ?? true);
}

/** A program that has not asked for digests may not know one. */
function expectsDigests(channel: Presentation): boolean {
  const isProgram = driverFor(channel.type).markup.isJson && channel.template === null;
  return !isProgram || isPeriodic(channel) || channel.quiet !== null;
}

export function digestOf(entries: Entry[], { schedule }: Timing): Digest {
  return {
    type: "digest",
    alerts: entries.flatMap((entry) => (entry.type === "alert" ? entry.alert : [])),
    notices: entries.flatMap((entry) => (entry.type === "notice" ? entry.notice : [])),
    isBriefing: schedule !== null,
  };
}

/** How many of the entries, from the first, one message holds. freshet's layout must fit too, in case a template fails. */
export function digestRoom(entries: Entry[], channel: Presentation): number {
  const template = templateOf(channel.type, channel.template);
  const first = (count: number) => digestOf(entries.slice(0, count), channel);
  const room = mostThatFit(entries.length, (count) => driverFor(channel.type).holds(first(count)));
  const works = (count: number) => !template?.word(first(count)).templateFault;
  return Math.max(1, works(1) ? mostThatFit(room, works) : room);
}

type Live = Delivery & { content: Entry };

function envelopeOf(content: Content, id: string, deliveries: [Live, ...Live[]]): Envelope {
  const [{ createdAt, reached }] = deliveries;
  const message = {
    ...content,
    id,
    createdAt,
    mentions: [...new Set(deliveries.flatMap(({ mentions }) => mentions))].slice(0, 2 * MOST_MENTIONS),
    reached: reached.filter((address) => deliveries.every((delivery) => delivery.reached.includes(address))),
  };
  return { message, deliveries };
}

/** One that was tried alone is tried alone again, so that its receiver can know a repeat by its id. */
export function joinsDigest({ isGathered, isRetry, digestId }: Delivery, channel: Presentation): boolean {
  return (digestId !== null || (isGathered && !isRetry && expectsDigests(channel))) && canShowDigests(channel);
}

/** A turn's messages: up to `limit` single ones, or else one digest. A digest that was tried before comes first. */
export function fillEnvelopes(ready: Delivery[], channel: Presentation, limit: number): Envelope[] {
  const live = ready.filter((delivery): delivery is Live => delivery.content !== null);
  const gathered = live.filter((delivery) => joinsDigest(delivery, channel));
  const digestId = gathered.find((delivery) => delivery.digestId)?.digestId ?? null;
  const isWorthIt = gathered.length > 1 || digestId !== null || isPeriodic(channel);
  if (!isWorthIt || live[0] !== gathered[0]) {
    const singles = isWorthIt ? live.filter((delivery) => !gathered.includes(delivery)) : live;
    return singles.slice(0, limit).map((delivery) => envelopeOf(delivery.content, delivery.messageId, [delivery]));
  }
  const candidates = gathered.filter((delivery) => delivery.digestId === digestId);
  const ordered = sectionsOf(candidates, ({ content }) => content).flatMap(({ members }) => members);
  const [first, ...others] = ordered;
  if (!first) return [];
  const entries = ordered.map(({ content }) => content);
  const room = digestRoom(entries, channel);
  return [
    envelopeOf(digestOf(entries.slice(0, room), channel), digestId ?? first.messageId, [
      first,
      ...others.slice(0, room - 1),
    ]),
  ];
}
