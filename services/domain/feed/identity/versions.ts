import { groupBy } from "../../keyed-lists.ts";
import type { Draft } from "../format.ts";
import { substanceOf } from "../ids.ts";
import { likeness } from "../text/likeness.ts";
import { traitOf, withoutNumbers } from "../traits.ts";
import type { Found, KeyOf } from "./pairing.ts";

export const addressOf: KeyOf = (entry) => `${traitOf(entry, "link")} ${traitOf(entry, "file")}`;

const timeOf = (entry: Found) => entry.read().draft.updated_at ?? entry.read().draft.published_at ?? "";

/** Of two with one date the first stays, since feeds list the newest first. */
const newestOf = (versions: Found[]) => versions.reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));

/**
 * Atom lets a feed list an entry's versions under its id, each with its own `updated` (RFC 4287, section 4.1.1). Feeds
 * that give every entry one id look the same, so versions must also share a date of publication or a title.
 */
function areVersions(drafts: Draft[]): boolean {
  const kinds = (of: (draft: Draft) => unknown) => new Set(drafts.map(of)).size;
  if (drafts.some(({ id, updated_at }) => !id || !updated_at)) return false;
  if (kinds(({ updated_at }) => updated_at) < drafts.length) return false;
  // What is listed again in the same words has happened again.
  if (kinds(({ title, summary, text }) => [title, summary, text].join("\n")) === 1) return false;
  if (kinds((draft) => draft.isDatedByUpdate || draft.published_at) > 1) return false;
  const titles = drafts.map(({ title }) => withoutNumbers(title ?? ""));
  const least = titles.reduce((low, title) => Math.min(low, likeness(title, titles[0] ?? "") ?? 1), 1);
  return drafts[0]?.isDatedByUpdate ? least === 1 : least > 0 || drafts.length < 3;
}

function distinctAmong(claimants: Found[]): Found[] {
  return [...groupBy(claimants, addressOf).values()].flatMap((alike) => {
    if (alike.length === 1) return alike;
    const different = [...groupBy(alike, (entry) => substanceOf(entry.read().draft)).values()].map(newestOf);
    return areVersions(different.map((entry) => entry.read().draft)) ? newestOf(different) : different;
  });
}

/** Leaves out each entry that is an older version of another, or its double. `chosen` is what the user says makes one. */
export function withoutVersions(found: Found[], chosen: KeyOf | undefined): Found[] {
  if (!chosen && new Set(found.map(({ claimed }) => claimed)).size === found.length) return found;
  const byChoice = groupBy(found, (entry) => chosen?.(entry) ?? null);
  const byClaim = groupBy(byChoice.get(null) ?? [], ({ claimed }) => claimed);
  byChoice.delete(null);
  const kept = new Set([...[...byChoice.values()].map(newestOf), ...[...byClaim.values()].flatMap(distinctAmong)]);
  return found.filter((entry) => kept.has(entry));
}
