import {
  dropPostponed,
  nextPostponed,
  postponeChanges,
  putOffPostponed,
  type StoredPostponed,
  tenantsWithPostponed,
} from "../../db/alerts/postponed.ts";
import { changesNumbered, type Wait } from "../../db/alerts/waiting.ts";
import { inHalves } from "../../infra/runtime/halving.ts";
import { reportFailure, startLoop } from "../../infra/runtime/loop.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import type { Change } from "../../schemas/records.ts";
import type { Context } from "../runtime/context.ts";
import type { Allowance } from "./match-changes.ts";

/** How long a batch waits for any tenant's rules to be compiled and matched. */
const ALLOWED_MS = 500;
/** Matchers cannot share out what is postponed, so a tenant that holds up no other gets longer. */
const ALLOWED_ALONE_MS = 10_000;
const JUDGED_AT_ONCE = 250;
/** How soon it finds what another process has left. */
const IDLE_MS = 2000;

export type Ended = Pick<Wait, "seq" | "waits_for">;
type Judge = (changes: Change[], ended: Ended[] | undefined, allowance: Allowance) => Promise<void>;

/** Gives a `judge` that takes a bounded time. What it leaves is stored, and worked through for each tenant by itself. */
export function startPostponing(context: Context, judge: Judge) {
  const { db, log } = context;
  const workers = new Map<string, Promise<void>>();

  async function judgeStored(tenantId: string, rows: StoredPostponed[], signal: AbortSignal): Promise<void> {
    const ended = rows.flatMap(({ seq, waited_for }) => waited_for.map((waits_for) => ({ seq, waits_for })));
    const seqs = rows.map(({ seq }) => seq);
    const allowance = { start: () => signal, isBacklog: true, left: [] };
    await judge(await changesNumbered(db, seqs), ended.length > 0 ? ended : undefined, allowance);
    if (allowance.left.length === 0) await dropPostponed(db, tenantId, rows);
  }

  async function blame(row: StoredPostponed, error: unknown): Promise<void> {
    log.error({ stack: (error as Error).stack, seq: row.seq }, "Failed on a postponed change");
    await putOffPostponed(db, row);
  }

  async function workThrough(tenantId: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const rows = await nextPostponed(db, tenantId, JUDGED_AT_ONCE);
      if (rows.length === 0) return;
      // Those that have waited are judged apart from those that may still have to.
      const other = rows.findIndex(({ waited_for }) => !waited_for[0] !== !rows[0]?.waited_for[0]);
      const attempt = (some: StoredPostponed[]) => judgeStored(tenantId, some, signal);
      await inHalves(other < 0 ? rows : rows.slice(0, other), { signal, attempt, blame });
    }
  }

  const loop = startLoop(context, {
    idleMs: IDLE_MS,
    async step(signal) {
      for (const tenantId of await tenantsWithPostponed(db)) {
        if (workers.has(tenantId)) continue;
        const work = patiently(log, signal, () => workThrough(tenantId, signal))
          .then(loop.wake, (error) => (signal.aborted ? undefined : reportFailure(context, error)))
          .finally(() => workers.delete(tenantId));
        workers.set(tenantId, work);
      }
    },
  });

  return {
    async judge(changes: Change[], ended?: Ended[]): Promise<void> {
      const start = (isAlone: boolean) => AbortSignal.timeout(isAlone ? ALLOWED_ALONE_MS : ALLOWED_MS);
      const allowance: Allowance = { start, isBacklog: false, left: [] };
      await judge(changes, ended, allowance);
      if (allowance.left.length === 0) return;
      const rows = [...new Map(allowance.left.map(({ seq, tenant }) => [seq, tenant]))].map(([seq, tenant_id]) => ({
        tenant_id,
        seq,
        waited_for: ended?.flatMap((wait) => (wait.seq === seq ? wait.waits_for : [])) ?? [],
      }));
      await postponeChanges(db, rows);
      loop.wake();
    },
    async stop(): Promise<void> {
      await loop.stop();
      await Promise.all(workers.values());
    },
  };
}
