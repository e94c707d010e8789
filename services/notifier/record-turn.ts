import type { SealedConfig } from "../../db/channels/channels.ts";
import {
  type LeasedChannel,
  lockChannel,
  moveChannel,
  releaseChannel,
  saveChannelVerdict,
} from "../../db/channels/leases.ts";
import type { Database, Queryable } from "../../db/database.ts";
import { type NewDeadLetter, recordDeadLetters } from "../../db/dead-letters/record.ts";
import { saveSettlements } from "../../db/deliveries/queue.ts";
import { gatherQueue } from "../../db/deliveries/waits.ts";
import { raiseNotices } from "../../db/notices/notices.ts";
import type { ChannelVerdict, Settlement } from "../domain/deliveries/verdicts.ts";

export interface Turn {
  settlements: Settlement[];
  verdict: ChannelVerdict;
  /** The channel's new address, if the destination gave one. */
  move?: SealedConfig;
  /** What is waiting is to go as a digest. */
  gathers?: boolean;
}

export const isDeadLetter = ({ status }: Settlement) => status === "failed" || status === "disabled";

function deadLetterOf(channel: LeasedChannel, { delivery, attempt, error }: Settlement): NewDeadLetter {
  const { content } = delivery;
  return {
    stage: "notifier",
    tenantId: channel.tenant_id,
    sourceId: (content?.type === "alert" ? content.alert : content?.notice)?.source?.id,
    deliveryId: delivery.id,
    payload: Buffer.from(JSON.stringify({ channel: { id: channel.id, name: channel.name }, ...content })),
    error: error ?? "",
    attempts: delivery.attempts + (attempt ? 1 : 0),
  };
}

function disabledNotice({ id, version, tenant_id, name }: LeasedChannel, error: string | null) {
  return {
    tenantId: tenant_id,
    sourceId: null,
    kind: "channel_disabled",
    dedupeKey: `channel_disabled:${id}:${version}`,
    message: `The channel “${name}” is disabled, and its alerts are kept as dead letters. ${error}`,
  };
}

async function saveTurn(
  db: Queryable,
  channel: LeasedChannel,
  { settlements, verdict, move, gathers }: Turn,
): Promise<void> {
  // The lease ends only after the results are in, or the next turn would send the same messages.
  const saved = await saveSettlements(db, settlements);
  const isCurrent = await saveChannelVerdict(db, channel, verdict);
  if (!isCurrent) await releaseChannel(db, channel);
  const dead = settlements.filter((settlement) => isDeadLetter(settlement) && saved.has(settlement.delivery.id));
  await recordDeadLetters(
    db,
    dead.map((settlement) => deadLetterOf(channel, settlement)),
  );
  if (isCurrent && gathers) await gatherQueue(db, channel.id);
  if (isCurrent && move) await moveChannel(db, channel.id, move.sealed, move.destination);
  if (isCurrent && verdict.disable) await raiseNotices(db, [disabledNotice(channel, verdict.error)]);
}

/** Saves all that came of a turn, and ends the lease. The usual turn needs no transaction, which halves its round trips. */
export function recordTurn(db: Database, channel: LeasedChannel, turn: Turn): Promise<void> {
  if (!turn.move && !turn.verdict.disable && !turn.settlements.some(isDeadLetter)) return saveTurn(db, channel, turn);
  return db.transaction(async (tx) => {
    // The channel before its deliveries, which is the order in which editing or removing it locks them.
    await lockChannel(tx, channel.id);
    await saveTurn(tx, channel, turn);
  });
}
