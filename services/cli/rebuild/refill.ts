import { readCounters } from "../../../db/counters.ts";
import { queueRefill } from "../../../db/refill.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import type { Context } from "../../context.ts";
import { hasPassed } from "../../group-progress.ts";

const POLL_MS = 200;

/** The reverse of a rebuild: new topics get what the database holds. */
export async function refill({ db, bus }: Pick<Context, "db" | "bus">) {
  const { published_seq } = await readCounters(db);
  const published = await bus.admin.ranges("changes");
  while (!(await hasPassed(bus, "changes", published))) {
    if ((await bus.admin.members("matcher")) === 0)
      throw new Error("Start freshet first: the matcher has changes to read.");
    await pause(POLL_MS);
  }
  return db.transaction((tx) => queueRefill(tx, published_seq));
}
