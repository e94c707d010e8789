// How what a stage's lost records held is had again.

import type { Reader } from "../../schemas/stages.ts";
import { IS_POLLED } from "../sources/health.ts";

export interface Recovery {
  /** Statements that ask for it. They run before the stage reads on, while `read_positions` is still the old log's. */
  ask: string;
  /** They run later instead, once the stage has read what its topic still holds. */
  waitsForStage?: true;
  /** A condition over `unread_losses l`: some of what was asked for has yet to come. */
  isUnderWay: string;
}

/**
 * Has sources send their whole document at once. A poll under way is void, since it would save its validators. The parts
 * of a sitemap index are read again from `keptStamp`, which is that of the last document known to have come through.
 */
const pollAfresh = (condition: string, keptStamp: string) => `
  UPDATE source_polls p SET
    due_at = CASE WHEN ${IS_POLLED} THEN least(due_at, greatest(now(), not_before)) END, claimed_until = NULL,
    etag = NULL, last_modified = NULL, body_hash = NULL, sitemap_parts = NULL,
    answered_at = least(answered_at, CASE WHEN sitemap_parts IS NOT NULL THEN to_timestamp(${keptStamp} / 1e6) END)
  WHERE source_id = ANY (ARRAY(SELECT source_id FROM source_polls p WHERE ${condition} ORDER BY source_id FOR UPDATE))`;

const AWAITS_POLL = `EXISTS (SELECT FROM source_polls p WHERE ${IS_POLLED} AND body_hash IS NULL AND checked_at < l.asked_at)`;
const READ_STAMP = "(SELECT stamp FROM source_readings WHERE source_id = p.source_id)";
const STORED_STAMP = "(SELECT newest_stamp FROM source_progress WHERE source_id = p.source_id)";

/** A page stays queued until its article is stored, so it only has to fall due. */
const FETCH_PAGES_AGAIN: Recovery = {
  ask: `UPDATE page_queue SET due_at = now()
        WHERE item_id = ANY (ARRAY(SELECT item_id FROM page_queue WHERE attempts > 0 ORDER BY item_id FOR UPDATE))`,
  waitsForStage: true,
  isUnderWay:
    "EXISTS (SELECT FROM page_queue WHERE attempts > 0 AND due_at <= now() AND to_timestamp(stamp / 1e6) < l.asked_at)",
};

export const RECOVERIES: Partial<Record<Reader, Recovery>> = {
  normalizer: {
    ask: pollAfresh(
      `published_stamp > coalesce(${READ_STAMP}, 0) OR claimed_until IS NOT NULL OR sitemap_parts IS NOT NULL`,
      READ_STAMP,
    ),
    isUnderWay: AWAITS_POLL,
  },

  // Without fingerprints, a document is compared with the stored items. If all that a source ever sent was one document
  // with entries, and that was lost, it is still backlog.
  sink: {
    ask: `
      UPDATE source_readings r SET fingerprints = NULL, token = DEFAULT, caught_up = caught_up AND (
        EXISTS (SELECT FROM source_progress WHERE source_id = r.source_id)
        OR coalesce(position('\\x00' IN fingerprints), 0) = 0
        OR (SELECT count(*) FROM fetch_log WHERE source_id = r.source_id AND outcome = 'changed') > 1)
      WHERE source_id = ANY (ARRAY(SELECT source_id FROM source_readings ORDER BY source_id FOR UPDATE));
      ${pollAfresh("true", STORED_STAMP)}`,
    waitsForStage: true,
    isUnderWay: AWAITS_POLL,
  },

  extractor: FETCH_PAGES_AGAIN,
  filer: FETCH_PAGES_AGAIN,

  // The relay goes back to the first change that a rule has yet to see. The offsets of the watermarks were the old log's.
  matcher: {
    ask: `
      UPDATE relay SET published_seq = least(published_seq, (
        SELECT min(r.seq) - 1 FROM revisions r
        JOIN item_heads h ON h.id = r.item_id
        JOIN (SELECT tenant_id, min(after_seq) AS after_seq FROM rules WHERE is_active GROUP BY 1) u USING (tenant_id)
        LEFT JOIN change_watermarks w
          ON w.partition = h.source_id % (SELECT max(partition) + 1 FROM read_positions WHERE stage = 'matcher')
        WHERE r.origin = 'live' AND r.seq > greatest(u.after_seq, w.highest_seq)));
      UPDATE change_watermarks SET last_offset = -1`,
    isUnderWay:
      "(SELECT committed_at FROM revisions, relay WHERE seq > published_seq ORDER BY seq LIMIT 1) < l.asked_at",
  },
};
