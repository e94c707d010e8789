import { Counter, Registry } from "prom-client";

export interface Metrics {
  /** Services register their own metrics here. Every label has a closed set of values. */
  registry: Registry;
  records: Counter<"stage">;
  deadLetters: Counter<"stage">;
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  const byStage = (name: string, help: string) =>
    new Counter({ name, help, labelNames: ["stage"], registers: [registry] });
  return {
    registry,
    records: byStage("freshet_records_total", "Records that a stage has finished with."),
    deadLetters: byStage("freshet_dead_letters_total", "Records that a stage has given up on."),
  };
}
