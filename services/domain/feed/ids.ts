import { hash } from "node:crypto";
import { ITEM_LIMITS } from "../../../schemas/item.ts";
import type { Draft } from "./format.ts";
import { head } from "./text/clean.ts";

const DIGEST_LENGTH = 64;

/** An id over the limit becomes its head and a hash of the whole, so that two long ids never collide. */
export function fitId(id: string): string {
  if (head(id, ITEM_LIMITS.external_id).length === id.length) return id;
  return `${head(id, ITEM_LIMITS.external_id - DIGEST_LENGTH - 1)}#${hash("sha256", id)}`;
}

/** The id that an entry has unless a different entry claims it too. */
export function claimedId(draft: Draft): string {
  const given = draft.id ?? draft.url ?? draft.enclosures[0]?.url;
  if (given) return fitId(given);
  return `sha256:${hash("sha256", [draft.title, draft.published_at, draft.text].join("\n"))}`;
}

/** How many hex digits of its variant an entry's id shows: none, enough to tell it from others, or all. */
export const MARK_LENGTHS = [0, 12, 20] as const;
export type MarkLevel = 0 | 1 | 2;
export const VARIANT_LENGTH = MARK_LENGTHS[2];

/** The id of an entry that shows some of its variant, because a different entry claims the same id. */
export function markedId(claimed: string, variant: string, level: MarkLevel): string {
  return level === 0 ? claimed : fitId(`${claimed}#${variant.slice(0, MARK_LENGTHS[level])}`);
}

const OPENING_LENGTH = 100;
const NO_OPENING = "0".repeat(MARK_LENGTHS[2] - MARK_LENGTHS[1]);

/**
 * Tells apart entries that claim one id. Its first part comes from the steadiest fields that can, so that correcting
 * an entry seldom changes it; the rest is for different entries that share even a title.
 */
export function variantOf({ id, url, title, summary, updated_at, enclosures }: Draft): string {
  const address = enclosures.find(({ media_type }) => !media_type?.startsWith("image"))?.url ?? "";
  // A file's query often holds a token that changes with each poll, but sometimes it is all that names the file.
  const file = address.split("?", 1)[0];
  const hasOwnPage = url !== null && title !== null && url.indexOf("/", "https://".length) < url.length - 1;
  const needsWords = address ? file !== address : id === null || !(hasOwnPage || updated_at);
  const opening = needsWords ? head(summary ?? "", OPENING_LENGTH) : "";
  const mark = hash("sha256", `${url ?? ""}\n${file}\n${needsWords ? (title ?? opening) : ""}`);
  const rest = opening ? hash("sha256", opening).slice(0, NO_OPENING.length) : NO_OPENING;
  return mark.slice(0, MARK_LENGTHS[1]) + rest;
}
