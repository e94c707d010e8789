import { Counter } from "prom-client";
import { hasUnpublishedAlerts, markAlertsPublished, takeUnpublishedAlerts } from "../../db/alerts/outbox.ts";
import { isBehind, readWatermarks, watchChangeOrder } from "../../db/items/change-order.ts";
import { type Loop, startLoop } from "../../infra/runtime/loop.ts";
import { allOf } from "../../infra/runtime/service.ts";
import type { Change } from "../../schemas/records.ts";
import type { LedgerEntry } from "../domain/alerts/ledger.ts";
import type { Context, StartService } from "../runtime/context.ts";
import { startStage } from "../runtime/stage.ts";
import { awaitStories } from "./await-stories.ts";
import { type Allowance, ChangeMatcher } from "./match-changes.ts";
import { type Ended, startPostponing } from "./postponed.ts";
import { raiseAlerts } from "./raise-alerts.ts";
import { readChanges } from "./read-changes.ts";
import { startJudgingWaits } from "./waiting.ts";

const DAY_MS = 86_400_000;
const PUBLISHED_AT_ONCE = 1000;
/** How soon it finds alerts that it did not raise itself: released ones, and those of a matcher that crashed. */
const OUTBOX_POLL_MS = 2000;
const PUBLISH_GAP_MS = 100;

/** An alert leaves the outbox only once the broker has it, so a crash can repeat a record but never lose one. */
function startPublisher(context: Context): Loop {
  const { db, bus } = context;
  return startLoop(context, {
    idleMs: OUTBOX_POLL_MS,
    gapMs: PUBLISH_GAP_MS,
    step: async () =>
      (await hasUnpublishedAlerts(db)) &&
      db.transaction(async (tx) => {
        const alerts = await takeUnpublishedAlerts(tx, PUBLISHED_AT_ONCE);
        await bus.send(
          "alerts",
          alerts.map((alert) => ({ key: alert.tenant, value: bus.codec.encode("alert", alert) })),
        );
        await markAlertsPublished(tx, alerts);
        return alerts.length === PUBLISHED_AT_ONCE;
      }),
  });
}

export const start: StartService = (context) => {
  const { db, bus, settings, metrics, nudges } = context;
  const matcher = new ChangeMatcher(db);
  const publisher = startPublisher(context);
  const outcomes = new Counter({
    name: "freshet_alerts_total",
    help: "Matches that were raised as alerts, or held back for a reason.",
    labelNames: ["outcome"],
    registers: [metrics.registry],
  });

  function announce(added: LedgerEntry[]): void {
    if (added.length === 0) return;
    for (const { heldReason } of added) outcomes.inc({ outcome: heldReason ?? "raised" });
    nudges.emit("notifier");
    publisher.wake();
  }

  /** `waits` are those that have ended, if the changes were set aside. */
  async function judge(changes: Change[], waits: Ended[] | undefined, allowance: Allowance): Promise<void> {
    const withStories = new Set(waits?.flatMap(({ waits_for, seq }) => (waits_for === "story" ? seq : [])));
    const matched = await matcher.match(changes, waits !== undefined, allowance);
    const found = await awaitStories(db, matched, withStories);
    // Some may have been set aside whose stories are known.
    if (found !== matched) nudges.emit("matcher");
    announce(await raiseAlerts(db, found, settings.FRESHET_ALERT_MAX_AGE_DAYS * DAY_MS));
  }

  const timely = startPostponing(context, judge);
  const waits = startJudgingWaits(context, timely.judge);
  const stage = startStage(context, {
    stage: "matcher",
    async handle(records) {
      const changes = await readChanges(records, bus.codec);
      const watermarkOf = await readWatermarks(db);
      // After the group's offsets expire or are reset, old items would meet rules and tags that have changed since.
      const unmatched = changes.flatMap((change) => (change.live && !isBehind(change, watermarkOf) ? change.live : []));
      await timely.judge(unmatched);
      await watchChangeOrder(db, changes, watermarkOf);
    },
  });
  return {
    async stop() {
      await allOf(stage, timely, waits).stop();
      await publisher.stop();
    },
  };
};
