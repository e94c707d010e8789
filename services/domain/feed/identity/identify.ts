import type { Identity } from "../../../../schemas/item.ts";
import { DELETED, type Fingerprint, UNKNOWN } from "../fingerprints.ts";
import { keyOf, NO_TRAITS, traitOf } from "../traits.ts";
import { joinByClaim, nameNewEntries, openClaims } from "./claims.ts";
import { joinLookalikes } from "./lookalikes.ts";
import { type Found, type KeyOf, Pairing } from "./pairing.ts";
import { withoutVersions } from "./versions.ts";

/** An entry that lacks what was chosen is identified as if nothing had been. */
const CHOICES: Record<Identity, KeyOf> = {
  id: ({ claimed }) => claimed,
  link: (entry) => traitOf(entry, "link"),
  title_and_date: (entry) => keyOf(entry, "title", "date"),
};

export interface IdentityOptions {
  identity: Identity | null;
  /** An id is never taken for unsteady, or for another entry's. */
  trustsIds: boolean;
}

function joinByKey(pairing: Pairing, found: Found[], known: Fingerprint[], key: KeyOf): void {
  // Of several with one key, the one that was listed last stays.
  const byKey = new Map(known.toReversed().map((entry) => [key(entry), entry]));
  byKey.delete(null);
  for (const entry of found) {
    const other = entry.previous ? undefined : byKey.get(key(entry));
    if (other && pairing.isFree(other)) pairing.join(entry, other);
  }
}

/**
 * Gives each entry its external id, which is its item's if it is one that was read before. That is known by its bytes,
 * by what the user chose, by the id that it claims, or by its likeness to one that has gone. Keeps the order.
 */
export function identify(
  listed: Found[],
  remembered: Fingerprint[],
  { identity, trustsIds }: IdentityOptions,
): Found[] {
  const chosen = identity ? CHOICES[identity] : undefined;
  const found = withoutVersions(listed, chosen);
  if (remembered.length === 0 && found === listed) return found;
  const known = remembered.filter(({ digest }) => digest !== DELETED);
  const pairing = new Pairing(found, known);
  for (const entry of found) if (entry.twin && pairing.isFree(entry.twin)) pairing.join(entry, entry.twin);
  if (chosen) joinByKey(pairing, found, known, chosen);

  const claims = openClaims(found, known);
  const isUndecided = (entry: Fingerprint) => !chosen?.(entry) || entry.traits === NO_TRAITS;
  for (const claim of claims) {
    if (claim.entries.some(isUndecided) || claim.holders.some(isUndecided)) joinByClaim(pairing, claim, trustsIds);
  }
  const contested = new Set(
    claims.flatMap(({ id, entries, holders }) => (entries.length + holders.length > 1 ? id : [])),
  );
  if (!trustsIds) joinLookalikes(pairing, found.filter(isUndecided), known, ({ claimed }) => contested.has(claimed));

  if (contested.size === 0) return found;
  for (const claim of claims) {
    // A stored item may have been another entry in the document that a replay is reading.
    if (!chosen && claim.holders.every(({ digest }) => digest === UNKNOWN)) joinByClaim(pairing, claim, true);
  }
  const taken = new Set(known.map(({ id }) => id));
  for (const { id, entries, holders } of claims) if (entries.length + holders.length === 1) taken.add(id);
  for (const claim of claims) if (contested.has(claim.id)) nameNewEntries(claim, taken);
  return found;
}
