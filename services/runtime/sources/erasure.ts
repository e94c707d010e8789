import type { Transaction } from "../../../db/database.ts";
import { forgetIds } from "../../../db/erasure/marks.ts";
import { erasureWork, takeErasedKeys } from "../../../db/erasure/sweeps.ts";
import { lastChangeNumber } from "../../../db/items/counters.ts";
import { holdRelay, markPublished } from "../../../db/items/relay.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { sweepErasure } from "../../../db/sources/erasure.ts";
import type { Bus } from "../../../infra/kafka/bus.ts";
import { topicConfig } from "../../../infra/kafka/topic-configs.ts";
import { startLoop } from "../../../infra/runtime/loop.ts";
import type { Service } from "../../../infra/runtime/service.ts";
import { lastCopyMs } from "../../domain/erasure/last-copy.ts";
import type { Context } from "../context.ts";
import { publishChanges } from "../publish-changes.ts";
import { publishLearnedTombstones } from "../publish-learned.ts";
import { publishSources } from "./publish.ts";

const BATCH = 5000;
const POLL_MS = 15_000;

/** Does the next piece of the work as the relay, and says whether there was one. */
async function publishNext(tx: Transaction, bus: Bus, lastSeq: number): Promise<boolean> {
  const publishedSeq = await holdRelay(tx);
  if ((await publishSources(tx, bus, BATCH)) > 0) return true;
  if (publishedSeq < lastSeq) {
    const changes = await changesAfter(tx, publishedSeq, BATCH);
    await publishChanges(tx, bus, changes);
    markPublished(tx, changes.at(-1)?.seq ?? lastSeq);
    return true;
  }
  const keys = await takeErasedKeys(tx, BATCH);
  await bus.send(
    "changes",
    keys.map((key) => ({ key, value: null })),
  );
  await publishLearnedTombstones(bus, keys);
  return keys.length === BATCH || (await forgetIds(tx, BATCH)) === BATCH;
}

/** Brings the topics up to every erasure so far, with no sink needed, and then forgets the ids that it has passed on. */
export async function publishErasures({ db, bus }: Pick<Context, "db" | "bus">): Promise<void> {
  const lastSeq = await lastChangeNumber(db);
  while (await db.transaction((tx) => publishNext(tx, bus, lastSeq)));
}

/** Finishes erasures that a crash or an outage cut short, and sweeps those that are due. */
export function startErasureSweeper(context: Context): Service {
  const { db, settings } = context;
  const sweptForMs = lastCopyMs(topicConfig("changes", settings)) ?? 0;
  return startLoop(context, {
    idleMs: POLL_MS,
    async step() {
      const { sweeps, tombstones, ids } = await erasureWork(db);
      const hasSwept = sweeps && (await db.transaction((tx) => sweepErasure(tx, sweptForMs)));
      if (hasSwept || tombstones || ids) await publishErasures(context);
      return hasSwept;
    },
  });
}
