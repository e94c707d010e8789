import type { Bus } from "../../../../infra/kafka/bus.ts";
import { assertSchemaIdsMatch } from "../../../../infra/kafka/registry-check.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import { READERS } from "../../../../schemas/stages.ts";

// A consumer that was killed stays in its group until its session runs out.
const LEAVING_MS = 10_000;

/** With another registry than they were written with, every record would be passed over as unreadable. */
export async function assertTopicsReadable(bus: Bus): Promise<void> {
  const missing = (await bus.admin.checkTopics()).filter(({ message }) => message.includes("does not exist"));
  if (missing.length === 0) return assertSchemaIdsMatch(bus);
  const names = missing.map(({ topic }) => bus.topicName(topic)).join(", ");
  throw new Error(`Kafka has no ${names}. Check KAFKA_BROKERS and FRESHET_TOPIC_PREFIX.`);
}

export async function assertServicesStopped(bus: Bus, signal: AbortSignal): Promise<void> {
  for (const deadline = Date.now() + LEAVING_MS; ; await pause(500, signal)) {
    const members = await Promise.all(READERS.map((stage) => bus.admin.members(stage)));
    const running = READERS.filter((_, index) => members[index]);
    if (running.length === 0) return;
    if (Date.now() >= deadline || signal.aborted) {
      throw new Error(`Stop freshet's services first. These are still running: ${running.join(", ")}.`);
    }
  }
}
