// A state feed lists all that there is right now. The manual, and messages, call it a snapshot feed.

import { ITEM_LIMITS } from "../../../../schemas/item.ts";
import { isRecord } from "../../json.ts";
import { FeedError } from "../feed-error.ts";
import type { Utf8Document } from "../format.ts";
import type { JsonObject, JsonSplit } from "../json/split.ts";
import { cleanId, cleanText, cut } from "../text/clean.ts";
import type { Mapping } from "./mapping.ts";
import { checkItemSize, idOf, instantOf } from "./model.ts";
import { readItem } from "./read-item.ts";

/** No clock is this fast, even one that is set to the wrong time zone. */
const FAR_AHEAD_MS = 86_400_000;

interface Listed {
  id: string;
  item: JsonObject;
  bytes: Buffer;
}

export function isStateFeed({ head }: JsonSplit): boolean {
  return "snapshotAt" in head || ("fixtureId" in head && "feedKey" in head);
}

function refuse(reason: string): never {
  throw new FeedError("malformed", `The snapshot ${reason}.`);
}

/** Absence withdraws an item, so none of the repairs that other formats get is safe here. */
function parseStrictly(bytes: Buffer): unknown[] {
  let items: unknown;
  try {
    ({ items } = JSON.parse(bytes.toString().trim()));
  } catch {
    refuse("is not valid JSON");
  }
  return Array.isArray(items) ? items : refuse("has no list of items");
}

const revisionOf = ({ item }: Listed) => Number(item.revision) || 0;

/** Of two items with one id, the higher revision stays. */
function listItems(bytes: Buffer, { items: spans }: JsonSplit): Listed[] {
  const items = parseStrictly(bytes);
  if (items.length !== spans.length || !items.every(isRecord)) refuse("has an item that is not an object");
  const byId = new Map<string, Listed>();
  for (const [index, { start, end }] of spans.entries()) {
    const item = items[index] as JsonObject;
    const id = cleanId(idOf(item.id) ?? "") || refuse(`has no id in item ${index + 1}`);
    checkItemSize(end - start, `${index + 1}`);
    const [listed, rival] = [{ id, item, bytes: bytes.subarray(start, end) }, byId.get(id)];
    if (!rival || revisionOf(listed) > revisionOf(rival)) byId.set(id, listed);
  }
  return [...byId.values()];
}

const nameOf = (value: unknown) => cut(cleanText(idOf(value) ?? ""), ITEM_LIMITS.title);

export function readStateFeed({ view, url }: Utf8Document, json: JsonSplit, mapping?: unknown) {
  if (json.cutOff) refuse("is cut off");
  const listed = listItems(view.bytes, json);
  const { fixtureId, feedKey, snapshotAt = null } = json.head;
  const takenAt = snapshotAt === null ? null : (instantOf(snapshotAt) ?? refuse("has a snapshotAt that is no time"));
  const names = { fixture_id: nameOf(fixtureId), feed_key: nameOf(feedKey) };
  const context = { base: url, mapping: (mapping ?? {}) as Mapping, ...names };
  const at = (index: number) => listed[index] as Listed;
  return {
    info: {
      format: "snapshot",
      title: cut([names.feed_key, names.fixture_id].filter(Boolean).join(" "), ITEM_LIMITS.title),
      site_url: null,
      self_url: null,
      hub_url: null,
      ttl_minutes: null,
      complete: true,
      ...names,
    },
    cutOff: false,
    takenAt,
    context,
    tombstones: [],
    count: listed.length,
    content: (index: number) => at(index).bytes,
    read: (index: number) => readItem(at(index).id, at(index).item, at(index).bytes.toString(), context),
  };
}

/**
 * Refuses a document that is older than the last one of the same scope, as from a lagging cache, which would withdraw
 * the newest items. A time far in the future was a mistake, and holds back no sane one. Gives the time to remember.
 */
export function checkStateOrder(
  takenAt: number | null | undefined,
  lastTakenAt: number | null,
  fetchedAt = Number.POSITIVE_INFINITY,
): number | null {
  if (typeof takenAt !== "number") return lastTakenAt;
  const isSane = (time: number) => time <= fetchedAt + FAR_AHEAD_MS;
  if (lastTakenAt !== null && takenAt < lastTakenAt && isSane(takenAt) === isSane(lastTakenAt)) {
    const [now, before] = [takenAt, lastTakenAt].map((time) => new Date(time).toISOString());
    refuse(`goes backwards: its snapshotAt is ${now}, and the last one's was ${before}`);
  }
  return takenAt;
}
