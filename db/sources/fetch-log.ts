import type { PollResult } from "../../services/domain/sources/poll.ts";
import type { Queryable } from "../database.ts";

export interface LoggedFetch {
  number: number;
  fetched_at: Date;
  outcome: PollResult["outcome"];
  status: number | null;
  response_ms: number;
  bytes: number;
  error: string | null;
}

export function listFetches(
  db: Queryable,
  sourceId: number,
  before: number | undefined,
  limit: number,
): Promise<LoggedFetch[]> {
  return db.query<LoggedFetch>(
    `SELECT number, fetched_at, outcome, status, response_ms, bytes,
       coalesce(error, (SELECT error FROM source_readings WHERE source_id = $1 AND stamp = f.snapshot_stamp),
         (SELECT 'The answer could not be read as a feed.' FROM refused_snapshots
          WHERE source_id = $1 AND stamp = f.snapshot_stamp LIMIT 1)) AS error
     FROM fetch_log f
     WHERE source_id = $1 AND ($2::bigint IS NULL OR number < $2) ORDER BY number DESC LIMIT $3`,
    [sourceId, before, limit],
  );
}
