import { randomUUID } from "node:crypto";
import type { StoredChannel } from "../../../../db/channels/channels.ts";
import { lockChannel } from "../../../../db/channels/leases.ts";
import { addToDigest, collapseQueue } from "../../../../db/deliveries/backlog.ts";
import { readQueue } from "../../../../db/deliveries/queue.ts";
import { COLLAPSED, describeCollapsed, keptByCollapse } from "../../../domain/deliveries/collapse.ts";
import { DIGEST_ENTRIES } from "../../../domain/deliveries/envelopes.ts";
import type { Context } from "../../../runtime/context.ts";
import type { Collapse } from "./shapes.ts";

/** Replaces a channel's queue with one digest, which lists the newest alerts and counts the rest. */
export async function collapse({ db, nudges }: Context, channel: StoredChannel): Promise<Collapse> {
  const result = await db.transaction(async (tx) => {
    await lockChannel(tx, channel.id);
    const newest = await readQueue(tx, channel.id, { limit: DIGEST_ENTRIES - 1, dueOnly: false, newest: true });
    const keptIds = keptByCollapse(newest, channel).map(({ id }) => id);
    const digestId = randomUUID();
    const counts = await collapseQueue(tx, channel.id, keptIds, digestId);
    if (counts.length > 0)
      await addToDigest(tx, channel.id, digestId, { kind: COLLAPSED, message: describeCollapsed(counts) });
    return { listed: keptIds.length, collapsed: counts.reduce((sum, { count }) => sum + count, 0) };
  });
  nudges.emit("notifier");
  return result;
}
