import type { KeyRange } from "../query/key-plan.ts";
import { FACETS } from "../query/keys.ts";

/**
 * The version of what segments hold. Raise it when the tokenizer or the keys change: the sink rebuilds an index that has
 * older segments, and until it is done `hasKeysFor` must say which of their keys still serve.
 *
 * Format 1 has no facets, and other keys for pairs.
 */
export const FORMAT = 2;

/** The format of a segment that lists items and has no keys, which is what a migration can write. */
export const KEYLESS = 0;

/** Where a segment lacks a kind of key, each of its items counts as having it. */
export const hasKeysFor = (format: number, { from }: KeyRange): boolean =>
  format === FORMAT || (format === 1 && from < FACETS);
