import type { Identity, Listing } from "../../../schemas/item.ts";
import { ZONE_ERROR_MS } from "./dates/zones.ts";
import type { Fingerprint } from "./fingerprints.ts";
import type { Found } from "./identity/pairing.ts";
import { dateOf, traitOf } from "./traits.ts";

/** Tells whether another of the document's entries has the key of one of those that changed, which are usually few. */
function sharing<Key>(present: Found[], changed: Found[], keyOf: (entry: Found) => Key | null) {
  const counts = new Map(changed.map((entry) => [keyOf(entry), 0]));
  counts.delete(null);
  for (const entry of present) {
    const key = keyOf(entry);
    const count = counts.get(key);
    if (count !== undefined) counts.set(key, count + 1);
  }
  return (entry: Found) => (counts.get(keyOf(entry)) ?? 0) > 1;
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

/** Tells how each changed entry of a document stands among the others. */
export function listingsIn(
  present: Found[],
  changed: Found[],
  known: Fingerprint[],
  identity: Identity | null,
  now: number,
) {
  const sharesLink = sharing(present, changed, (entry) => traitOf(entry, "link"));
  const sharesDate = sharing(present, changed, dateOf);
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
