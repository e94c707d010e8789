import { changesAfter } from "../../../../db/items/revisions.ts";
import { markSent, oldestUnsent } from "../../../../db/producers/unsent.ts";
import { type Loop, startLoop } from "../../../../infra/runtime/loop.ts";
import { encodeItemRecord } from "../../../../schemas/item-record.ts";
import type { Context } from "../../../runtime/context.ts";
import { recordOf } from "./write-items.ts";

const LEFTOVER_SECONDS = 10;
const LEFTOVERS_AT_ONCE = 1000;

/** Puts on the items topic what was stored by a request that then failed, or whose process died. */
export function startSendingLeftovers(context: Context): Loop {
  const { db, bus } = context;
  return startLoop(context, {
    idleMs: LEFTOVER_SECONDS * 1000,
    async step() {
      const write = await oldestUnsent(db, LEFTOVER_SECONDS);
      if (!write) return false;
      for (let after = write.first_seq - 1; after < write.last_seq; ) {
        const changes = await changesAfter(db, after, Math.min(write.last_seq - after, LEFTOVERS_AT_ONCE));
        // What has been erased since is no longer among them.
        const records = changes.flatMap(({ seq, change, item, details, extras, observed_at }) =>
          item && seq <= write.last_seq
            ? recordOf({ item, details, extras }, observed_at, change === "revised" ? "always" : "if_absent")
            : [],
        );
        await bus.send(
          "items",
          records.map((record) => encodeItemRecord(bus.codec, record)),
        );
        after = changes.at(-1)?.seq ?? write.last_seq;
      }
      await markSent(db, write.first_seq);
      return true;
    },
  });
}
