import { Gauge, type Registry } from "prom-client";
import { SOURCE_CONDITIONS } from "../../../../db/sources/survey.ts";
import { sum } from "../../../../infra/kafka/lag.ts";
import { FINDING_CODES, type StageStatus } from "../../../domain/status/findings.ts";
import type { Health, Monitor } from "./monitor.ts";

type Series = [labels: Record<string, string>, value: number | null | undefined][];

const byStage = (pick: (stage: StageStatus) => number | null) => (health: Health) =>
  health.stages.map((stage): Series[number] => [{ stage: stage.name }, pick(stage)]);

const GAUGES: Record<string, [help: string, labelNames: string[], read: (health: Health) => Series]> = {
  freshet_lag_records: ["Work that is due and not done.", ["stage"], byStage((stage) => stage.lag_records)],
  freshet_lag_seconds: ["How long the oldest due work has waited.", ["stage"], byStage((stage) => stage.lag_seconds)],
  freshet_stage_copies: ["Members of a stage's consumer group.", ["stage"], byStage((stage) => stage.copies)],
  freshet_dead_letters_kept: ["Dead letters in the table.", ["stage"], byStage((stage) => stage.dead_letters)],
  freshet_dead_letters_dropped: [
    "Dead letters ever dropped to keep the table bounded.",
    [],
    (health) => [[{}, health.dead_letters.dropped]],
  ],
  freshet_findings: [
    "What `freshet status` finds wrong.",
    ["code"],
    ({ findings }) =>
      FINDING_CODES.map((code) => [{ code }, findings.filter((finding) => finding.code === code).length]),
  ],
  freshet_sources: [
    "Sources of all tenants, each under one condition.",
    ["condition"],
    ({ sources }) => SOURCE_CONDITIONS.map((condition) => [{ condition }, sources[condition]]),
  ],
  freshet_stored_bytes: [
    "The size of the database, and of all replicas of the topics.",
    ["store"],
    ({ disk }) => [
      [{ store: "database" }, disk.database_bytes],
      [{ store: "topics" }, disk.topics.length > 0 ? sum(disk.topics.map(({ bytes }) => bytes)) : null],
    ],
  ],
  freshet_kafka_free_bytes: [
    "Room on the fullest volume of any broker.",
    [],
    ({ disk }) => [[{}, disk.kafka_volume?.free_bytes]],
  ],
};

/** The installation's state, read at each scrape. What cannot be known is left out, so that it never looks like zero. */
export function registerGauges(registry: Registry, monitor: Monitor): void {
  function register(name: string, help: string, labelNames: string[], read: (health?: Health) => Series): void {
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        const series = read(await monitor.health().catch(() => undefined));
        this.reset();
        // A gauge without labels is reset to zero.
        this.remove({});
        for (const [labels, value] of series) if (typeof value === "number") this.set(labels, value);
      },
    });
  }
  register("freshet_database_up", "Whether the API can read the database.", [], (health) => [[{}, health ? 1 : 0]]);
  for (const [name, [help, labelNames, read]] of Object.entries(GAUGES)) {
    register(name, help, labelNames, (health) => (health ? read(health) : []));
  }
}
