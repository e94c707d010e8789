import { groupBy } from "../../keyed-lists.ts";
import type { Draft } from "../format.ts";
import { substanceOf } from "../ids.ts";
import { traitOf } from "../traits.ts";
import type { Found, KeyOf } from "./pairing.ts";

export const addressOf: KeyOf = (entry) => `${traitOf(entry, "link")} ${traitOf(entry, "file")}`;

const timeOf = (entry: Found) => entry.read().draft.updated_at ?? entry.read().draft.published_at ?? "";

/** Of two with one date the first stays, since feeds list the newest first. */
const newestOf = (versions: Found[]) => versions.reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));

/**
 * Atom lets a feed list an entry's versions under its id, each with its own `updated` (RFC 4287, section 4.1.1). Feeds
 * that give every entry one id look the same, but for their dates of publication or their unrelated titles.
 */
function areVersions(drafts: Draft[]): boolean {
  const updates = new Set(drafts.map(({ id, updated_at }) => id && updated_at));
  if (updates.has(null) || updates.size < drafts.length) return false;
  const [first] = drafts.map(({ published_at }) => published_at).sort();
  if (drafts.some(({ published_at, updated_at }) => published_at !== first && published_at !== updated_at))
    return false;
  const titles = drafts.map(({ title }) => (title ?? "").toLowerCase().split(" "));
  return drafts.length < 3 || (titles[0] ?? []).some((word) => titles.every((title) => title.includes(word)));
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
