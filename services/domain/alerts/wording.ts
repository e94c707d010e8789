import type { HeldReason } from "./verdict.ts";

/** Completes "It was held back because …". */
export const causeOfHolding = (reason: HeldReason, sameAsItemId: number | null): string =>
  ({
    duplicate: `item ${sameAsItemId} had already raised an alert for the same article`,
    renamed: `it is item ${sameAsItemId} under a new id`,
    old: "it is dated long before the other items that its feed had by then",
    copy: `it is a copy of item ${sameAsItemId}, which had already raised an alert`,
    story: `item ${sameAsItemId} had already raised an alert for the same story`,
  })[reason];

/** Why a revision is backlog, as a clause. */
export const causeOfBacklog = (revision: number): string =>
  revision === 1
    ? "the item was in its feed before freshet followed that feed"
    : "the revision came from reading the feed afresh, as after a change to the source";

export const alsoIn = (sources = 0): string | null =>
  sources > 0 ? `also in ${sources} ${sources === 1 ? "source" : "sources"}` : null;
