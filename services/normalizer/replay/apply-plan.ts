import { plannedRecords } from "../../../db/replay/plans.ts";
import { type Replay, saveApplyingStep } from "../../../db/replay/replays.ts";
import type { OffsetRange } from "../../../infra/kafka/bus.ts";
import { encodeItemRecord } from "../../../schemas/item-record.ts";
import type { Context } from "../../runtime/context.ts";
import { relayIsWithin, sinkPasses } from "./sink-pace.ts";

const BATCH = 1000;
// A live item queues behind these at most, and the sink still always has work at hand.
const BATCHES_AHEAD = 3;

/** Publishes what is left of the plan at the pace of the sink, and resolves once all of it is stored. */
export async function applyPlan(context: Context, replay: Replay, signal: AbortSignal): Promise<void> {
  const { db, bus } = context;
  const unstored: OffsetRange[][] = [];
  for (let done = replay.work_done; done < replay.work_total; done += BATCH) {
    const last = Math.min(done + BATCH, replay.work_total);
    const records = await plannedRecords(db, replay.id, done, last);
    if (unstored.length === BATCHES_AHEAD) await sinkPasses(context, unstored.shift() ?? [], signal);
    await relayIsWithin(context, BATCH * BATCHES_AHEAD, signal);
    signal.throwIfAborted();
    await bus.send(
      "items",
      records.map((record) => encodeItemRecord(bus.codec, record)),
    );
    await saveApplyingStep(db, replay, last);
    unstored.push(await bus.admin.ranges("items"));
  }
  await sinkPasses(context, await bus.admin.ranges("items"), signal);
}
