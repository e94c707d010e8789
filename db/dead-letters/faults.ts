import type { Stage } from "../../schemas/stages.ts";
import type { Faults } from "../../services/domain/dead-letters/faults.ts";
import { onlyRow, type Queryable } from "../database.ts";

/** Counted here and not in the process, so that a restart does not begin a new run of dead letters. */
export async function faultsOfLastDay(db: Queryable, stage: Stage): Promise<Faults> {
  return onlyRow(
    await db.query<Faults>(
      `SELECT * FROM (
         SELECT coalesce(sum(count), 0) AS records, count(DISTINCT source_id) AS sources, count(DISTINCT tenant_id) AS tenants
         FROM dead_letters WHERE is_fault AND stage = $1 AND failed_at > now() - interval '1 day'
       ) faults, (
         SELECT count(*) AS active_sources, count(DISTINCT s.tenant_id) AS active_tenants
         FROM source_progress p JOIN sources s ON s.id = p.source_id
         WHERE p.last_change_at > now() - interval '1 day' AND s.state IN ('active', 'paused')
       ) active`,
      [stage],
    ),
  );
}
