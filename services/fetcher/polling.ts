import { setMaxListeners } from "node:events";
import { type Claim, claimPolls, LEASE_SECONDS, renewClaims, sweepExpiredClaims } from "../../db/sources/polls.ts";
import { startLeaseLoop } from "../../infra/runtime/lease-loop.ts";
import { type Loop, startLoop } from "../../infra/runtime/loop.ts";
import type { Context } from "../runtime/context.ts";
import { createPoller } from "./poller.ts";
import { SiteGate } from "./site-gate.ts";

const IDLE_MS = 1000;
const LARGEST_CLAIM = 250;
/** A source that is due again within this time is woken for, since the idle tick would make it noticeably late. */
const PUNCTUAL_SECONDS = 20;
const ALARM_STEP_MS = 25;

/** Wakes the loop at given times. Times that are close together share a timer. */
function createAlarms(wake: () => void) {
  const timers = new Map<number, NodeJS.Timeout>();
  return {
    set(seconds: number) {
      const now = performance.now();
      const at = Math.ceil((now + seconds * 1000 + 1) / ALARM_STEP_MS) * ALARM_STEP_MS;
      const ring = () => timers.delete(at) && wake();
      if (!timers.has(at)) timers.set(at, setTimeout(ring, at - now));
    },
    clear: () => timers.forEach(clearTimeout),
  };
}

/** Claims due sources and polls them, keeps those claims alive, and sweeps up the claims of dead fetchers. */
export function startPolling(context: Context): Loop & { isBusy(): boolean } {
  const { db, log, settings } = context;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const held = new Set<Claim>();
  const alarms = createAlarms(() => loop.wake());
  const concurrency = settings.FRESHET_SITE_CONCURRENCY;
  const limitOf = (site: string) => ({
    concurrency,
    perSecond: settings.FRESHET_SITE_RATES.get(site) ?? settings.FRESHET_SITE_RATE,
  });
  const gate = new SiteGate(limitOf, () => loop.wake());
  const poll = createPoller(context, gate, stopping.signal);

  const loop = startLeaseLoop<Claim>(context, {
    capacity: settings.FRESHET_FETCH_CONCURRENCY,
    idleMs: IDLE_MS,
    async claim(room) {
      const limit = Math.min(room, LARGEST_CLAIM);
      const heldIds = [...held].map((claim) => claim.source_id);
      const claims = await claimPolls(db, {
        limit,
        perSite: 3 * concurrency,
        busySites: gate.busySites,
        held: heldIds,
      });
      const considered = claims[0]?.considered ?? 0;
      // More is due. When the room is used up, the loop itself comes back once there is enough of it again.
      if (claims.length < room && (considered === limit || considered > claims.length)) loop.wake();
      return claims;
    },
    async work(claim) {
      held.add(claim);
      const dueIn = await poll(claim).finally(() => held.delete(claim));
      if (dueIn !== null && dueIn < PUNCTUAL_SECONDS) alarms.set(dueIn);
    },
  });

  const keeper = startLoop(context, {
    idleMs: (LEASE_SECONDS * 1000) / 5,
    async step() {
      if (held.size > 0) await renewClaims(db, [...held]);
      const swept = await sweepExpiredClaims(db);
      if (swept === 0) return;
      log.warn(`Took back ${swept} claims that a fetcher did not finish`);
      loop.wake();
    },
  });

  return {
    wake: loop.wake,
    isBusy: () => held.size > settings.FRESHET_FETCH_CONCURRENCY / 4,
    async stop() {
      stopping.abort();
      gate.turnAwayAll();
      await Promise.all([loop.stop(), keeper.stop()]);
      alarms.clear();
    },
  };
}
