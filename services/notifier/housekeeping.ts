import { type BehindChannel, channelsBehind } from "../../db/deliveries/backlog.ts";
import { pruneAttempts } from "../../db/deliveries/log.ts";
import { type NewNotice, raiseNotices } from "../../db/notices/notices.ts";
import { resealSecrets } from "../../db/secrets/reseal.ts";
import { startLoop } from "../../infra/runtime/loop.ts";
import type { Service } from "../../infra/runtime/service.ts";
import type { Context } from "../runtime/context.ts";

const HOUR_MS = 3_600_000;
const ATTEMPTS_KEPT_DAYS = 30;
/** After freshet has been stopped, any short queue is overdue. */
const WORTH_A_NOTICE = 1000;
const PRUNED_AT_ONCE = 10_000;

async function followKeyRotation({ db, secrets, settings, log }: Context): Promise<void> {
  if (!settings.TENANT_SECRETS_MASTER_KEY || settings.TENANT_SECRETS_PREVIOUS_KEYS.length === 0) return;
  for (const report of await resealSecrets(db, secrets)) {
    if (report.resealed > 0) log.info(report, "Encrypted secrets again under the current master key");
    if (report.unreadable > 0) log.warn(report, "Some secrets are under a master key that is not given");
  }
}

function behindNotice({ id, tenant_id, name, queued }: BehindChannel): NewNotice {
  return {
    tenantId: tenant_id,
    sourceId: null,
    kind: "channel_behind",
    dedupeKey: `channel_behind:${id}:${new Date().toISOString().slice(0, 10)}`,
    message: `The channel “${name}” is behind, with ${queued} messages waiting. "freshet channels collapse ${id}" sends one digest in their place.`,
  };
}

/** Runs at the start, and then every hour. */
export function startHousekeeping(context: Context): Service {
  return startLoop(context, {
    idleMs: HOUR_MS,
    async step() {
      await followKeyRotation(context);
      const behind = (await channelsBehind(context.db)).filter(({ queued }) => queued >= WORTH_A_NOTICE);
      await raiseNotices(context.db, behind.map(behindNotice));
      return (await pruneAttempts(context.db, ATTEMPTS_KEPT_DAYS, PRUNED_AT_ONCE)) === PRUNED_AT_ONCE;
    },
  });
}
