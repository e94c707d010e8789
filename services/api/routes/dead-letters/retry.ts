import { type DeadLetter, dropRetriedLetter } from "../../../../db/dead-letters/list.ts";
import { sendAgain } from "../../../../db/deliveries/enqueue.ts";
import { onDisabledChannels } from "../../../../db/deliveries/log.ts";
import { messageOf, sortError } from "../../../../infra/runtime/errors.ts";
import { copyToResend } from "../../../../schemas/resent-record.ts";
import { TOPICS } from "../../../../schemas/topics.ts";
import type { Context } from "../../../runtime/context.ts";
import { recordAt } from "../../../runtime/stored-records.ts";
import { CHANNEL_IS_DISABLED } from "../deliveries/routes.ts";

export interface Refusal {
  id: number;
  reason: string;
}

async function retryDeliveries({ db, nudges }: Context, letters: DeadLetter[]): Promise<Refusal[]> {
  const deliveryIds = letters.flatMap((letter) => letter.delivery_id ?? []);
  const blocked = await onDisabledChannels(db, deliveryIds);
  await sendAgain(
    db,
    deliveryIds.filter((id) => !blocked.has(id)),
  );
  nudges.emit("notifier");
  return letters
    .filter(({ delivery_id }) => delivery_id !== null && blocked.has(delivery_id))
    .map(({ id }) => ({ id, reason: CHANNEL_IS_DISABLED }));
}

/** Appends the whole record to its topic again, or says why not. Its stamp keeps it from undoing anything newer. */
async function resendRecord(context: Context, { topic, partition, offset }: DeadLetter): Promise<string | undefined> {
  if (topic === null || partition === null || offset === null) return "It has no record that could be sent again.";
  const record = await recordAt(context.bus, topic, { partition, offset });
  if (!record) return "Kafka no longer holds the record.";
  try {
    // On a compacted topic, a copy that nobody can read would also displace its key's good record.
    if (record.value) await context.bus.codec.decode(TOPICS[topic].schema, record.value);
  } catch (error) {
    if (sortError(error) !== "dead-letter") throw error;
    return `The record still cannot be read: ${messageOf(error)}.`;
  }
  await context.bus.send(topic, [copyToResend(record)]);
  return undefined;
}

/** Hands letters back to their stages, oldest first, and drops them. What fails again becomes a new letter. */
export async function retryLetters(context: Context, letters: DeadLetter[]): Promise<Refusal[]> {
  const refusals = await retryDeliveries(context, letters);
  for (const letter of letters.filter(({ delivery_id }) => delivery_id === null).sort((a, b) => a.id - b.id)) {
    const reason = await resendRecord(context, letter);
    if (reason) refusals.push({ id: letter.id, reason });
    else await dropRetriedLetter(context.db, letter);
  }
  return refusals;
}
