import { hash } from "node:crypto";
import { ITEM_LIMITS } from "../../../schemas/item.ts";
import type { Draft } from "./format.ts";
import { head } from "./text/clean.ts";

const DIGEST_LENGTH = 64;
export const VARIANT_LENGTH = 12;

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

/** The id of one of several different entries that claim the same. */
export const sharedId = (claimed: string, variant: string) => fitId(`${claimed}#${variant}`);

/**
 * Tells apart entries that claim one id: those with the same variant are versions of one entry. It uses the steadiest
 * fields that can tell, so that correcting an entry seldom changes it.
 */
export function variantOf(draft: Draft): string {
  const { id, url, updated_at } = draft;
  // A file's query often holds a token that changes with each poll, but sometimes it is all that names the file.
  const [file = "", query] =
    draft.enclosures.find(({ media_type }) => !media_type?.startsWith("image"))?.url.split("?") ?? [];
  const hasOwnPage = url !== null && url.indexOf("/", "https://".length) < url.length - 1;
  const isNamed = file ? query === undefined : id !== null && (hasOwnPage || updated_at !== null);
  const words = isNamed ? "" : (draft.title ?? draft.summary ?? "");
  return hash("sha256", `${url ?? ""}\n${file}\n${words}`).slice(0, VARIANT_LENGTH);
}
