import { hash } from "node:crypto";
import { ITEM_LIMITS } from "../../../schemas/item.ts";
import { fileOf } from "./enclosures.ts";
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

/** How many hex digits follow the id of an entry that shares it with another. */
export const MARK_LENGTHS = [12, 20] as const;
const [SHORT, LONG] = MARK_LENGTHS;
const MARK = new RegExp(`#(?:[0-9a-f]{${SHORT}}|[0-9a-f]{${LONG}})$`);
const OPENING_LENGTH = 100;

export const withoutMark = (id: string) => id.replace(MARK, "");

/**
 * The ids that an entry can have if a different one claims its own. The first comes from the steadiest fields that can
 * tell entries apart, the second from its opening words too, and the last from all that it says.
 */
export function markedIds(claimed: string, draft: Draft): string[] {
  const { id, url, title, summary, updated_at, enclosures } = draft;
  const address = fileOf(enclosures) ?? "";
  // A file's query often holds a token that changes with each poll, but sometimes it is all that names the file.
  const file = address.split("?", 1)[0];
  const hasOwnPage = url !== null && title !== null && url.indexOf("/", "https://".length) < url.length - 1;
  const needsWords = address ? file !== address : id === null || !(hasOwnPage || updated_at);
  const opening = needsWords ? head(summary ?? "", OPENING_LENGTH) : "";
  const mark = hash("sha256", `${url ?? ""}\n${file}\n${needsWords ? (title ?? opening) : ""}`).slice(0, SHORT);
  const rest = (opening ? hash("sha256", opening) : "0".repeat(LONG)).slice(0, LONG - SHORT);
  const whole = hash("sha256", substanceOf(draft)).slice(0, LONG);
  return [mark, mark + rest, whole].map((digits) => fitId(`${claimed}#${digits}`));
}

/** All that makes an entry the one that it is. */
export const substanceOf = ({ url, enclosures, title, published_at, summary, text }: Draft) =>
  [url, fileOf(enclosures), title, published_at, summary, text].join("\n");
