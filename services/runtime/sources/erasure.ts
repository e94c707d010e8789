import { holdRelay } from "../../../db/items/relay.ts";
import { erasureWork, sweepErasure, takeErasedKeys } from "../../../db/sources/erasure.ts";
import { topicConfig } from "../../../infra/kafka/topic-configs.ts";
import { startLoop } from "../../../infra/runtime/loop.ts";
import type { Service } from "../../../infra/runtime/service.ts";
import { lastCopyMs } from "../../domain/sources/last-copy.ts";
import type { Context } from "../context.ts";
import { publishSources } from "./publish.ts";

const BATCH = 5000;
const POLL_MS = 15_000;

/** Publishes erased sources' emptied records, and then a tombstone for each of their items. */
export async function publishErasures({ db, bus }: Pick<Context, "db" | "bus">): Promise<void> {
  for (let isMore = true; isMore; ) {
    isMore = await db.transaction(async (tx) => {
      await holdRelay(tx);
      if ((await publishSources(tx, bus, BATCH)) > 0) return true;
      const keys = await takeErasedKeys(tx, BATCH);
      await bus.send(
        "changes",
        keys.map((key) => ({ key, value: null })),
      );
      return keys.length === BATCH;
    });
  }
}

/** Finishes erasures that a crash or an outage cut short, and sweeps those that are due. */
export function startErasureSweeper(context: Context): Service {
  const { db, settings } = context;
  const sweptForMs = lastCopyMs(topicConfig("changes", settings)) ?? 0;
  return startLoop(context, {
    idleMs: POLL_MS,
    async step() {
      const { sweeps, tombstones } = await erasureWork(db);
      const hasSwept = sweeps && (await db.transaction((tx) => sweepErasure(tx, sweptForMs)));
      if (hasSwept || tombstones) await publishErasures(context);
      return hasSwept;
    },
  });
}
