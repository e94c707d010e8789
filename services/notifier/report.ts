import { Counter, Histogram } from "prom-client";
import type { LeasedChannel } from "../../db/channels/leases.ts";
import type { Context } from "../runtime/context.ts";
import { isDeadLetter, type Turn } from "./record-turn.ts";

/** Gives the function that puts a recorded turn into the metrics and the log. */
export function createReporter({ metrics, log }: Context) {
  const registers = [metrics.registry];
  const attempts = new Counter({
    name: "freshet_delivery_attempts_total",
    help: "Attempts to deliver an alert or a notice, by type of channel and result.",
    labelNames: ["type", "result"],
    registers,
  });
  const delay = new Histogram({
    name: "freshet_delivery_delay_seconds",
    help: "From queueing to arrival, on channels that send at once.",
    buckets: [0.025, 0.1, 0.25, 1, 5, 30, 300, 3600],
    registers,
  });

  return ({ id, type, last_error }: LeasedChannel, { settlements, verdict }: Turn): void => {
    for (const { attempt, delivery, status } of settlements) {
      if (attempt) attempts.inc({ type, result: attempt.outcome.result });
      if (attempt && status === "sent" && !delivery.isGathered) {
        delay.observe((attempt.startedAt.getTime() + attempt.durationMs - delivery.createdAt.getTime()) / 1000);
      }
    }
    const dead = settlements.filter(isDeadLetter);
    metrics.records.inc({ stage: "notifier" }, settlements.filter(({ status }) => status !== "retrying").length);
    metrics.deadLetters.inc({ stage: "notifier" }, dead.length);
    if (dead[0]?.status === "failed") log.warn({ channel: id, count: dead.length }, `Dead letter: ${dead[0].error}`);
    if (verdict.disable) log.warn({ channel: id }, `Channel disabled: ${verdict.error}`);
    else if (verdict.error && !last_error) log.warn({ channel: id }, `Channel failing: ${verdict.error}`);
  };
}
