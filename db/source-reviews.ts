import { CADENCE_SAMPLE, type Cadence } from "../services/domain/source/cadence.ts";
import type { Trouble } from "../services/domain/source/health.ts";
import type { Queryable } from "./database.ts";

export interface SourceUnderReview {
  source_id: number;
  tenant_id: string;
  url: string;
  is_active: boolean;
  added_at: number;
  stamp: number;
  answered_at: number | null;
  /** Since the last snapshot was published. */
  published_seconds_ago: number | null;
  /** Whether the normalizer has read that snapshot, and the source's first items are stored. */
  is_settled: boolean;
  failures: number;
  error: string | null;
  retired: string | null;
  trouble: Trouble | null;
  reading_error: string | null;
  moved_to: string | null;
  moved_count: number;
  has_secrets: boolean;
  link_header: string | null;
  hub_url: string | null;
  self_url: string | null;
  subscribed_hub: string | null;
  subscribed_topic: string | null;
  last_seq: number | null;
  item_times: number[];
}

const PUBLISHED = "coalesce(published_at, '-infinity')";

/** Far cheaper to plan than the review itself, which matters while there is nothing to do. */
export async function isAnyReviewDue(db: Queryable): Promise<boolean> {
  return (await db.query("SELECT FROM source_polls WHERE review_at <= now() ORDER BY review_at LIMIT 1")).length > 0;
}

/** Locks sources that are due for review. A source with no dates is timed by when items arrived after its backlog. */
export function lockSourcesToReview(tx: Queryable, limit: number): Promise<SourceUnderReview[]> {
  return tx.query<SourceUnderReview>(
    `WITH due AS MATERIALIZED (
       SELECT * FROM source_polls WHERE review_at <= now() ORDER BY review_at LIMIT $1 FOR UPDATE SKIP LOCKED)
     SELECT p.source_id, s.tenant_id, s.url, s.state = 'active' AS is_active, p.stamp, p.failures, p.error, p.retired,
            p.trouble, p.moved_to, p.moved_count, p.link_header, r.error AS reading_error, g.last_seq,
            date_part('epoch', s.created_at) * 1000 AS added_at, date_part('epoch', p.answered_at) * 1000 AS answered_at,
            date_part('epoch', now()) - p.published_stamp / 1e6::float8 AS published_seconds_ago,
            p.published_stamp IS NULL OR (r.stamp >= p.published_stamp
              AND (g.source_id IS NOT NULL OR r.error IS NOT NULL OR r.feed->>'entry_count' = '0')) IS TRUE AS is_settled,
            coalesce(k.basic_auth_sealed, k.headers_sealed) IS NOT NULL AS has_secrets,
            r.feed->>'hub_url' AS hub_url, r.feed->>'self_url' AS self_url,
            u.hub AS subscribed_hub, u.topic AS subscribed_topic,
            coalesce(
              nullif(ARRAY(
                SELECT date_part('epoch', published_at) * 1000 FROM item_heads
                WHERE source_id = p.source_id AND ${PUBLISHED} > '-infinity' AND ${PUBLISHED} <= now()
                ORDER BY ${PUBLISHED} DESC LIMIT ${CADENCE_SAMPLE}), '{}'),
              ARRAY(
                SELECT date_part('epoch', fetched_at) * 1000
                FROM (SELECT fetched_at FROM item_heads WHERE source_id = p.source_id ORDER BY id DESC LIMIT ${CADENCE_SAMPLE}) newest
                WHERE fetched_at > (
                  SELECT fetched_at + interval '10 seconds' FROM item_heads WHERE source_id = p.source_id ORDER BY id LIMIT 1))
            ) AS item_times
     FROM due p
     JOIN sources s ON s.id = p.source_id
     LEFT JOIN source_readings r USING (source_id)
     LEFT JOIN source_progress g USING (source_id)
     LEFT JOIN source_secrets k USING (source_id)
     LEFT JOIN push_subscriptions u USING (source_id)`,
    [limit],
  );
}

export interface Review {
  source_id: number;
  trouble: Trouble | null;
  cadence: Cadence | null;
  stale_at: number | null;
  measured_seq: number | null;
  moved_count: number;
  again_in_seconds: number | null;
}

export async function saveReviews(tx: Queryable, reviews: Review[]): Promise<void> {
  await tx.query(
    `UPDATE source_polls p SET
       trouble = r.trouble, cadence = r.cadence, stale_at = to_timestamp(r.stale_at / 1000), measured_seq = r.measured_seq,
       moved_count = r.moved_count, review_at = now() + make_interval(secs => r.again_in_seconds)
     FROM json_to_recordset($1) AS r (
       source_id bigint, trouble text, cadence jsonb, stale_at float8, measured_seq bigint, moved_count int,
       again_in_seconds float8)
     WHERE p.source_id = r.source_id`,
    [JSON.stringify(reviews)],
  );
}
