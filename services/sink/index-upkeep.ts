import { tenantsToTend, tendIndex } from "../../db/search/upkeep.ts";
import { sortError } from "../../infra/runtime/errors.ts";
import { reportFailure, startLoop } from "../../infra/runtime/loop.ts";
import type { Service } from "../../infra/runtime/service.ts";
import type { Context } from "../runtime/context.ts";

const EVERY_MS = 2000;

/** Settles, merges and rebuilds the search index. Tenants take turns, and each is tended by one sink at a time. */
export function startIndexUpkeep(context: Context): Service {
  const { db } = context;
  const unfinished = new Set<string>();

  async function tend(tenantId: string): Promise<boolean> {
    try {
      return (await db.transaction((tx) => tendIndex(tx, tenantId, "skip"))).hasMore;
    } catch (error) {
      if (sortError(error) === "retry") throw error;
      // A damaged index must not hold up those of other tenants.
      reportFailure(context, error);
      return false;
    }
  }

  return startLoop(context, {
    idleMs: EVERY_MS,
    async step(signal) {
      for (const tenantId of new Set([...unfinished, ...(await tenantsToTend(db))])) {
        if (!signal.aborted && (await tend(tenantId))) unfinished.add(tenantId);
        else unfinished.delete(tenantId);
      }
      return unfinished.size > 0;
    },
  });
}
