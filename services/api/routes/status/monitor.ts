import { countSources } from "../../../../db/sources/survey.ts";
import {
  countDeadLetters,
  databaseBytes,
  fetcherQueue,
  notifierQueue,
  type Queue,
  relayQueue,
} from "../../../../db/status/measures.ts";
import { sum } from "../../../../infra/kafka/lag.ts";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import { VERSION } from "../../../../infra/runtime/package-root.ts";
import {
  judgeStatus,
  RateMeter,
  type StageStatus,
  StallClock,
  type StatusStage,
} from "../../../domain/status/findings.ts";
import type { Context } from "../../../runtime/context.ts";
import { observeKafka, TOPIC_OF } from "./observe-kafka.ts";
import type { Status } from "./shapes.ts";

export type Health = Omit<Status, "kafka_brokers" | "database_url" | "schema_registry_url">;

export interface Monitor {
  /** Callers within a second of each other share one look. */
  health(): Promise<Health>;
  /** Notes how far each stage has got, so that the next look can tell its rate. */
  sample(): Promise<void>;
}

const SHARED_MS = 1000;
const GROUPS = Object.keys(TOPIC_OF) as (keyof typeof TOPIC_OF)[];

const lagOf = (queue: Queue) => ({ lag_records: queue.waiting, lag_seconds: queue.oldest_seconds });

export function createMonitor({ db, bus }: Context): Monitor {
  const meters = {
    normalizer: new RateMeter(),
    sink: new RateMeter(),
    matcher: new RateMeter(),
    relay: new RateMeter(),
  };
  // A poll that was asked for, as all are after a rebuild, does not say since when.
  const fetcherStall = new StallClock();
  let shared: { health: Promise<Health>; until: number } | undefined;

  async function look(): Promise<Health> {
    let kafkaError: string | null = null;
    const [kafka, fetcher, relay, notifier, letters, sources, database_bytes] = await Promise.all([
      observeKafka(bus).catch((error) => {
        kafkaError = messageOf(error);
      }),
      fetcherQueue(db),
      relayQueue(db),
      notifierQueue(db),
      countDeadLetters(db),
      countSources(db, null),
      databaseBytes(db),
    ]);
    const now = Date.now();

    function stage(name: StatusStage, known: Partial<StageStatus>): StageStatus {
      const { kept = 0, last_hour = 0 } = letters.find((count) => count.stage === name) ?? {};
      const unknown = { copies: null, lag_records: null, lag_seconds: null, per_minute: null };
      return { name, ...unknown, errors_last_hour: last_hour, dead_letters: kept, ...known };
    }
    function consumer(name: keyof typeof TOPIC_OF): StageStatus {
      if (!kafka) return stage(name, {});
      const { copies, records, oldestAt, position } = kafka[name];
      const lag_seconds = Math.max(now - (oldestAt ?? now), 0) / 1000;
      return stage(name, {
        copies,
        lag_records: records,
        lag_seconds,
        per_minute: meters[name].perMinute(position, now),
      });
    }

    const stages = [
      stage("fetcher", {
        lag_records: fetcher.waiting,
        lag_seconds: Math.max(fetcher.oldest_seconds, fetcherStall.seconds(fetcher, now)),
        per_minute: fetcher.per_minute,
        errors_last_hour: fetcher.errors,
      }),
      consumer("normalizer"),
      consumer("sink"),
      stage("relay", { ...lagOf(relay), per_minute: meters.relay.perMinute(relay.position, now) }),
      consumer("matcher"),
      stage("notifier", {
        ...lagOf(notifier),
        copies: kafka ? kafka.notifiers : null,
        per_minute: notifier.per_minute,
        errors_last_hour: notifier.errors,
      }),
    ];
    const disk = { database_bytes, ...(kafka ? kafka.disk : { topics: [], kafka_volume: null }) };
    const outsideLog = GROUPS.filter((name) => kafka && kafka[name].outside.size > 0);
    const findings = judgeStatus({ stages, kafkaError, outsideLog, volume: disk.kafka_volume });
    return {
      healthy: findings.every(({ severity }) => severity !== "error"),
      version: VERSION,
      checked_at: new Date(now),
      findings,
      stages,
      sources,
      dead_letters: { kept: sum(letters.map(({ kept }) => kept)), dropped: sum(letters.map(({ dropped }) => dropped)) },
      disk,
    };
  }

  return {
    health() {
      if (shared && Date.now() < shared.until) return shared.health;
      const fresh = { health: look(), until: Number.POSITIVE_INFINITY };
      shared = fresh;
      return fresh.health.finally(() => {
        fresh.until = Date.now() + SHARED_MS;
      });
    },
    async sample() {
      fetcherStall.seconds(await fetcherQueue(db), Date.now());
      meters.relay.perMinute((await relayQueue(db)).position, Date.now());
      for (const name of GROUPS) {
        meters[name].perMinute(sum((await bus.admin.committedOffsets(TOPIC_OF[name], name)).values()), Date.now());
      }
    },
  };
}
