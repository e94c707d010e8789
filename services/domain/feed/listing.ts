import type { Identity, Listing } from "../../../schemas/item.ts";
import type { Fingerprint } from "./fingerprints.ts";
import { type Found, type KeyOf, uniquely } from "./identity/pairing.ts";
import { dateOf, traitOf } from "./traits.ts";

/** Feeds often give a local time as UTC. A date further ahead than any zone explains is not the newest. */
const ZONE_ERROR_MS = 86_400_000;

/** Tells whether another of these entries has an entry's key. */
function sharing(entries: Found[], key: KeyOf): (entry: Found) => boolean {
  const byKey = uniquely(entries, key);
  return (entry) => byKey.get(key(entry) ?? "") === null;
}

/** A feed that goes on giving most of its entries one date has shown no other to mean anything. */
function newestDate(present: Found[], known: Fingerprint[], now: number): number | undefined {
  const dates = present.map(dateOf);
  const usual = dates[dates.length >> 1];
  const isStuck = dates.filter((date) => date === usual).length > Math.max(1, dates.length / 2);
  if (usual && isStuck && known.some((entry) => dateOf(entry) === usual)) return usual;
  let newest: number | undefined;
  for (const date of dates.concat(known.map(dateOf))) {
    if (date !== null && date < now + ZONE_ERROR_MS) newest = Math.max(newest ?? date, date);
  }
  return newest;
}

/** What an entry says of itself that its item does not hold. */
export function ownListing(entry: Found): Listing | undefined {
  const { updated_at, published_at } = entry.read().draft;
  return updated_at && updated_at !== published_at ? { updated: Date.parse(updated_at) } : undefined;
}

/** Tells how each entry of a document stands among the others. */
export function listingsIn(present: Found[], known: Fingerprint[], identity: Identity | null, now: number) {
  const sharesLink = sharing(present, (entry) => traitOf(entry, "link"));
  const sharesDate = sharing(present, (entry) => traitOf(entry, "date"));
  const newest = newestDate(present, known, now);
  return (entry: Found): Listing => ({
    ...ownListing(entry),
    ...(newest !== undefined && { newest }),
    ...(sharesLink(entry) && { sharesLink: true }),
    ...(sharesDate(entry) && { sharesDate: true }),
    ...(entry.replaces && { replaces: entry.replaces }),
    ...(identity && { identity }),
  });
}
