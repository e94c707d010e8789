import type { Stage } from "../../../schemas/stages.ts";

export interface StageStatus {
  name: Stage;
  unit: string;
  copies: number | null;
  lag_records: number | null;
  lag_seconds: number | null;
  per_minute: number | null;
  errors_last_hour: number;
  dead_letters: number;
}

export const FINDING_CODES = [
  "kafka_unavailable",
  "stage_stopped",
  "stage_stuck",
  "stage_behind",
  "records_lost",
  "partitions_added",
  "disk_low",
  "dead_letters",
  "channels_behind",
] as const;

export interface Finding {
  severity: "error" | "warning";
  code: (typeof FINDING_CODES)[number];
  message: string;
}

export interface Volume {
  total_bytes: number;
  free_bytes: number;
}

export interface Observations {
  stages: StageStatus[];
  kafkaError: string | null;
  /** Stages whose offset is outside the log. */
  outsideLog: Stage[];
  /** The names of the topics whose old records are out of an erasure's reach. */
  repartitioned?: string[];
  /** The fullest volume of any broker. */
  volume: Volume | null;
  /** How many messages wait for each channel that is behind. */
  backlogs?: number[];
}

const STUCK_SECONDS = 120;
const BEHIND_SECONDS = 300;
// A share alone would alarm on a large disk with room to spare, and a size alone on a small one.
const LOW_DISK = { share: 0.1, bytes: 50e9 };
const FULL_DISK = { share: 0.02, bytes: 1e9 };

const error = (code: Finding["code"], message: string): Finding => ({ severity: "error", code, message });
const warning = (code: Finding["code"], message: string): Finding => ({ severity: "warning", code, message });

function judgeStage({ name, copies, lag_records, lag_seconds, per_minute }: StageStatus): Finding[] {
  if (copies === 0) return [error("stage_stopped", `No ${name} is running.`)];
  const seconds = Math.round(lag_seconds ?? 0);
  const backlog = `${lag_records} waiting, the oldest for ${seconds} s`;
  if (seconds > STUCK_SECONDS && per_minute === 0) return [error("stage_stuck", `The ${name} is stuck: ${backlog}.`)];
  return seconds > BEHIND_SECONDS ? [warning("stage_behind", `The ${name} is behind: ${backlog}.`)] : [];
}

function judgeVolume({ free_bytes, total_bytes }: Volume): Finding[] {
  const isBelow = ({ share, bytes }: typeof LOW_DISK) => free_bytes < Math.min(share * total_bytes, bytes);
  const message = `A broker's disk has ${(free_bytes / 1e9).toFixed(1)} GB left.`;
  if (isBelow(FULL_DISK)) return [error("disk_low", message)];
  return isBelow(LOW_DISK) ? [warning("disk_low", message)] : [];
}

function judgePartitions(topics: string[]): Finding[] {
  const message = `Partitions were added to ${topics.join(", ")}, so erasure misses old records. Run \`freshet topics repartition\`.`;
  return topics.length > 0 ? [warning("partitions_added", message)] : [];
}

function judgeBacklogs(backlogs: number[]): Finding[] {
  const waiting = backlogs.reduce((total, queued) => total + queued, 0);
  const message = `Channels that are behind: ${backlogs.length}, with ${waiting} messages waiting. See \`freshet channels\`.`;
  return backlogs.length > 0 ? [warning("channels_behind", message)] : [];
}

/** What is wrong with the installation, errors first. A failing feed or channel is its tenant's concern. */
export function judgeStatus(observations: Observations): Finding[] {
  const { stages, kafkaError, outsideLog, volume, backlogs = [], repartitioned = [] } = observations;
  const deadLetters = stages.reduce((total, stage) => total + stage.dead_letters, 0);
  const findings = [
    ...(kafkaError ? [error("kafka_unavailable", kafkaError)] : []),
    ...outsideLog.map((name) =>
      error(
        "records_lost",
        `The ${name}'s offset is outside the log. \`freshet topics reset ${name}\` accepts the loss.`,
      ),
    ),
    ...stages.flatMap(judgeStage),
    ...judgeBacklogs(backlogs),
    ...judgePartitions(repartitioned),
    ...(volume ? judgeVolume(volume) : []),
    ...(deadLetters > 0
      ? [warning("dead_letters", `Dead letters: ${deadLetters}. See \`freshet dead-letters\`.`)]
      : []),
  ];
  return findings.sort((a, b) => a.severity.localeCompare(b.severity));
}
