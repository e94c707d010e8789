import { expect, onTestFinished } from "vitest";
import { evictMembers } from "../../infra/kafka/evict-members.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { startKafkaProxies } from "../chaos/kafka-proxy.ts";
import { startPostgresProxy } from "../chaos/postgres-proxy.ts";
import { spawnCli } from "../support/cli.ts";
import { startPipeline } from "../support/pipeline.ts";
import { insertSource } from "../support/records.ts";

/** Some services in this process, one source, and the means to run others as processes behind proxies and to harm them. */
export async function setScene(services) {
  const pipeline = await startPipeline({ services });
  onTestFinished(pipeline.stop);
  const { db, env, sandbox } = pipeline;
  const [kafka] = await startKafkaProxies(env.KAFKA_BROKERS);
  const postgres = await startPostgresProxy(env.DATABASE_URL);
  onTestFinished(() => void [kafka.stop(), postgres.stop()]);

  return {
    ...pipeline,
    kafka,
    postgres,
    sourceId: await insertSource(db),

    async spawn(...names) {
      const proxied = { KAFKA_BROKERS: kafka.address, DATABASE_URL: postgres.url, FRESHET_LOG_LEVEL: "info" };
      const spawned = spawnCli(["serve", ...names], { ...env, ...proxied });
      onTestFinished(async () => void (await spawned.kill()));
      await expect.poll(() => spawned.output.stderr).toContain('"Started"');
      return { ...spawned, url: /"url":"([^"]+)/.exec(spawned.output.stderr)?.[1] };
    },

    /** From now on no record or offset from a process reaches the broker. Resolves at the first of the kind named. */
    loseWrites: (awaited: "record" | "offset") =>
      new Promise<void>((resolve) => {
        kafka.holdsWrite = (isProduce) => {
          if (isProduce === (awaited === "record")) resolve();
          return new Promise(() => undefined);
        };
      }),

    /** Locks a table, causes work, and acts at the moment when that work is waiting for the lock. */
    stallAt: (lock, cause, act) =>
      db.session(async (holder) => {
        await holder.query(`BEGIN; LOCK ${lock}`);
        await cause();
        const waiters = `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
                         AND query LIKE '%${lock.split(" ")[0]}%'`;
        await expect.poll(() => db.query(waiters)).not.toEqual([]);
        await act(() => db.query(`SELECT pg_terminate_backend(pid, 10000) FROM (${waiters}) waiters`));
      }),

    /** Starts a service in this process, without waiting out the session of the one that it replaces. */
    async replace(name) {
      await evictMembers(readSettings(env), pipeline.context.log);
      onTestFinished((await startPipeline({ services: [name], sandbox })).stop);
    },

    revisions: async () =>
      (await db.query("SELECT title, revision, origin FROM revisions ORDER BY seq")).map((row) =>
        Object.values(row).join(" "),
      ),
  };
}
