import { resealSecrets } from "../../db/reseal.ts";
import { startLoop } from "../../infra/runtime/loop.ts";
import type { Service } from "../../infra/runtime/service.ts";
import type { Context } from "../context.ts";

const HOUR_MS = 3_600_000;
const ATTEMPTS_KEPT_DAYS = 30;
const PRUNED_AT_ONCE = 10_000;

/** True if there is more to prune. */
async function pruneAttempts({ db }: Context): Promise<boolean> {
  const pruned = await db.query(
    `DELETE FROM delivery_attempts WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM delivery_attempts WHERE started_at < now() - make_interval(days => $1) LIMIT $2))
     RETURNING 1`,
    [ATTEMPTS_KEPT_DAYS, PRUNED_AT_ONCE],
  );
  return pruned.length === PRUNED_AT_ONCE;
}

async function followKeyRotation({ db, secrets, settings, log }: Context): Promise<void> {
  if (!settings.TENANT_SECRETS_MASTER_KEY || settings.TENANT_SECRETS_PREVIOUS_KEYS.length === 0) return;
  for (const report of await resealSecrets(db, secrets)) {
    if (report.resealed > 0) log.info(report, "Encrypted secrets again under the current master key");
    if (report.unreadable > 0) log.warn(report, "Some secrets are under a master key that is not given");
  }
}

/** Runs at the start, and then every hour. */
export function startHousekeeping(context: Context): Service {
  return startLoop(context, {
    idleMs: HOUR_MS,
    async step() {
      await followKeyRotation(context);
      return pruneAttempts(context);
    },
  });
}
