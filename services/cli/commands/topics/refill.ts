import { readCounters } from "../../../../db/items/counters.ts";
import { recordLoss } from "../../../../db/topics/losses.ts";
import { queueRefill } from "../../../../db/topics/refill.ts";
import type { Bus } from "../../../../infra/kafka/bus.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import type { Reader } from "../../../../schemas/stages.ts";
import type { Context } from "../../../runtime/context.ts";
import { hasPassed } from "../../../runtime/stored-records.ts";
import { noticeLosses } from "../../../runtime/topics/losses.ts";
import { blameMissingTopics } from "../../../runtime/topics/missing.ts";

export type Stores = Pick<Context, "db" | "bus">;

const POLL_MS = 200;

export async function waitFor(bus: Bus, stage: Reader, isDone: () => Promise<boolean>): Promise<void> {
  while (!(await isDone())) {
    if ((await bus.admin.members(stage)) === 0) throw new Error(`Start freshet first: the ${stage} has work to do.`);
    await pause(POLL_MS);
  }
}

/** The reverse of a rebuild: the topics get what the database holds. */
export async function republish({ db, bus }: Stores) {
  const { published_seq } = await readCounters(db);
  const published = await bus.admin.ranges("changes");
  await waitFor(bus, "matcher", () => hasPassed(bus, "matcher", published));
  return db.transaction((tx) => queueRefill(tx, published_seq));
}

/** Not every new topic can be told from the old, so this takes the operator's word that unread records may be gone. */
export async function refill(context: Context) {
  await noticeLosses(context).catch(blameMissingTopics(context.bus));
  const queued = await republish(context);
  await context.db.transaction((tx) => recordLoss(tx, "sink"));
  return queued;
}
