import type { FeedInfo } from "../feed/format.ts";

export interface WarningFacts {
  /** What the last reading found. */
  feed: Partial<FeedInfo> | null;
  /** Its tenant has active rules, and each is limited to other sources. */
  is_unwatched: boolean;
}

/** What a user should know of a source that may well be healthy. */
export function warningsOf({ feed, is_unwatched }: WarningFacts): string[] {
  const warnings = [
    is_unwatched && "It cannot raise an alert, because every active rule is limited to other sources or tags.",
    feed?.unsteady_ids &&
      "Its entries' ids or addresses change from poll to poll, so each is recognised by its title, text and date. " +
        "Set the source's identity to choose otherwise.",
    feed?.unsteady_numbers &&
      "A counter, a clock, a date or an address in its entries changes at every poll. Such a change makes a revision " +
        'only once it has stood still for a few polls. Set the source\'s identity to "id" to keep every one.',
    feed?.encoding_fault,
  ];
  return warnings.flatMap((warning) => warning || []);
}
