import { expireItems, expireNotices, findExpired, hasRetention, lastItemId } from "../../db/erasure/retention.ts";
import { startLoop } from "../../infra/runtime/loop.ts";
import type { Service } from "../../infra/runtime/service.ts";
import type { Context } from "../runtime/context.ts";

const EVERY_MS = 3_600_000;
const SCANNED_AT_ONCE = 200_000;
// Their sources take no new items while they are being removed.
const REMOVED_AT_ONCE = 2000;

/** Removes every item and notice that has outlived its retention, and counts the items. */
export async function applyRetention({ db, log, nudges, settings }: Context, signal?: AbortSignal): Promise<number> {
  const days = settings.FRESHET_ITEM_RETENTION_DAYS || null;
  if (days === null && !(await hasRetention(db))) return 0;
  let items = 0;
  for (let after = 0, last = await lastItemId(db); after < last && !signal?.aborted; after += SCANNED_AT_ONCE) {
    const expired = await findExpired(db, days, after, after + SCANNED_AT_ONCE);
    for (let first = 0; first < expired.length && !signal?.aborted; first += REMOVED_AT_ONCE) {
      items += await db.transaction((tx) => expireItems(tx, days, expired.slice(first, first + REMOVED_AT_ONCE)));
      nudges.emit("relay");
      nudges.emit("changes-stored");
    }
  }
  await expireNotices(db, days);
  if (items > 0) log.info({ items }, "Removed the items that had outlived their retention");
  return items;
}

export const startRetention = (context: Context): Service =>
  startLoop(context, { idleMs: EVERY_MS, step: async (signal) => void (await applyRetention(context, signal)) });
