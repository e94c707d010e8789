import { hasUnfilledGap } from "./gaps.ts";
import { IS_WAITING } from "./site-holds.ts";

/** Over source_polls as p: it is neither paused, removed nor retired. */
export const IS_POLLED = "(p.due_at IS NOT NULL OR p.claimed_until IS NOT NULL)";

/** Why the last document in source_readings as r was not a whole feed. */
export const READING_ERROR = `coalesce(r.error,
  CASE WHEN r.cut_off THEN 'The document stops before its end, so only its whole entries were read.' END)`;

/** What is amiss in a document that was read whole, which leaves its source healthy. */
export const READING_FLAW = "coalesce(r.feed->>'warning', r.feed->>'encoding_fault')";

/** Over sources as s, source_polls as p and source_readings as r. */
export const HEALTH = `
  CASE WHEN s.type = 'external' THEN NULL
       WHEN p.retired IS NOT NULL THEN 'gone'
       WHEN p.failures > 0 THEN 'failing'
       WHEN r.error IS NOT NULL OR r.cut_off THEN 'no_feed'
       WHEN ${IS_WAITING} THEN 'waiting'
       WHEN r.source_id IS NULL THEN 'pending'
       WHEN ${hasUnfilledGap("s.id")} THEN 'gap'
       WHEN p.stale_at <= p.answered_at THEN 'stale'
       ELSE 'ok' END`;

/** A paused or external source has no health. */
export const conditionOf = (state: string, health: string) =>
  `CASE WHEN ${state} = 'paused' THEN 'paused' ELSE coalesce(${health}, 'external') END`;
