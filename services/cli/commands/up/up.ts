import { once } from "node:events";
import { usingDatabase } from "../../../../db/database.ts";
import { findActiveKey, generateKey, seedOperatorKey } from "../../../../db/keys/keys.ts";
import { assertMigrated } from "../../../../db/migrate.ts";
import { evictMembers } from "../../../../infra/kafka/evict-members.ts";
import type { DataFolder } from "../../../../infra/local/data-folder.ts";
import { openDataFolder } from "../../../../infra/local/data-folder.ts";
import { prepareStack } from "../../../../infra/local/stack.ts";
import { withoutPastedLogin, writeRunning } from "../../../../infra/local/state.ts";
import type { Logger } from "../../../../infra/runtime/log.ts";
import { createLog } from "../../../../infra/runtime/log.ts";
import { patiently, pause } from "../../../../infra/runtime/patience.ts";
import { allOf, type Service } from "../../../../infra/runtime/service.ts";
import { readSettings, requireSetting, type Settings } from "../../../../infra/runtime/settings/index.ts";
import { createApiClient } from "../../api-client.ts";
import { orderToStop } from "../../interruption.ts";
import { startEarlyProbes } from "../../wiring/early-probes.ts";
import { prepareDatabase } from "../../wiring/prepare-database.ts";
import { loadServices, SERVICE_NAMES, startServices } from "../../wiring/services.ts";
import { banner, ownCommand } from "./banner.ts";
import { openDemo } from "./demo/demo.ts";
import { givenVariables, httpPort, masterKeys, type Variables } from "./environment.ts";
import { type Subscriptions, subscribe } from "./subscriptions.ts";

// The servers then get 1.4 s, which keeps Ctrl-C within 5 s. Work that is cut short is done again at the next start.
const DRAIN_MS = 3000;

export interface UpOptions {
  data: string;
  port: number | undefined;
  demo: boolean;
  subscriptions: Subscriptions;
}

/** What has been started so far, since Ctrl-C can come at any moment. */
interface Run {
  log: Logger;
  stopping: AbortSignal;
  services: Service[];
  servers: Service[];
}

/** Resolves when freshet has been told to stop and has stopped. Rejects, also after stopping, if it cannot go on. */
export async function runUp(options: UpOptions): Promise<void> {
  const portVariable = options.port === undefined ? {} : { FRESHET_PORT: String(options.port) };
  const { given, ignored } = givenVariables(
    { ...withoutPastedLogin(process.env, options.data), ...portVariable },
    options.demo,
  );
  const log = createLog(readSettings(given).FRESHET_LOG_LEVEL);
  if (ignored.length > 0) log.warn(`The demo runs on servers of its own, and ignores ${ignored.join(", ")}`);
  const stopping = orderToStop(log);
  const interrupted = once(stopping, "abort");
  const folder = await openDataFolder(options.data, options);
  if (folder.orphansEnded > 0) log.info("Stopped the servers that the last run left behind");

  const run: Run = { log, stopping, services: [], servers: [] };
  try {
    await Promise.race([interrupted, serve(options, folder, given, run)]);
  } finally {
    await Promise.race([allOf(...run.services).stop(), pause(DRAIN_MS)]).catch((error) => log.warn(error));
    await allOf(...run.servers).stop();
    folder.close();
  }
}

async function startServers(folder: DataFolder, given: Variables, { log, stopping, servers }: Run) {
  const wanted = { kafka: !given.KAFKA_BROKERS, postgres: !given.DATABASE_URL };
  const names = [wanted.kafka && "Kafka", wanted.postgres && "PostgreSQL"].filter(Boolean);
  if (names.length > 0) log.info(`Starting ${names.join(" and ")}`);
  const stack = await prepareStack(folder, wanted, log);
  stopping.throwIfAborted();
  servers.push(stack);
  await Promise.all([stack.start(), loadServices()]);
  return stack.addresses;
}

/** BOOTSTRAP_API_KEY, or else a key kept in the data folder, which is replaced if it has been revoked. */
function operatorKey(folder: DataFolder, settings: Settings, log: Logger): Promise<string> {
  return usingDatabase(requireSetting(settings, "DATABASE_URL"), async (db) => {
    await assertMigrated(db);
    for (const key of [settings.BOOTSTRAP_API_KEY, folder.savedSecret("apiKey")]) {
      if (!key) continue;
      await seedOperatorKey(db, key);
      if (await findActiveKey(db, key)) return key;
      const which = key === settings.BOOTSTRAP_API_KEY ? "BOOTSTRAP_API_KEY" : "The data folder's API key";
      log.warn(`${which} has been revoked, so another is used`);
    }
    const key = folder.saveSecret("apiKey", generateKey());
    await seedOperatorKey(db, key);
    return key;
  });
}

/** Starts everything, and settles only on a failure. */
async function serve(options: UpOptions, folder: DataFolder, given: Variables, run: Run): Promise<never> {
  const { log, stopping } = run;
  const chosen = readSettings(given);
  const port = await httpPort(folder, chosen);
  const earlyProbes = await startEarlyProbes(chosen.FRESHET_HOST, port);
  run.services.push(earlyProbes);
  const local = await startServers(folder, given, run);
  const variables = {
    ...given,
    ...masterKeys(folder, chosen),
    FRESHET_TOPIC_PREFIX: chosen.FRESHET_TOPIC_PREFIX,
    FRESHET_PORT: String(port),
    ...local,
  };
  const settings = readSettings(variables);
  const ownsDatabase = !given.DATABASE_URL;
  await Promise.all([ownsDatabase && prepareDatabase(settings), !given.KAFKA_BROKERS && evictMembers(settings, log)]);
  const apiKey = await patiently(log, stopping, () => operatorKey(folder, settings, log));

  const demo = options.demo ? await openDemo(folder) : undefined;
  if (demo) run.services.push(demo);
  stopping.throwIfAborted();
  const trustedUrls = demo ? [demo.url] : options.subscriptions.trustedUrls;
  await earlyProbes.stop();
  const running = await startServices(settings, SERVICE_NAMES, { log, trustedUrls, patience: stopping });
  run.services.push(running);
  stopping.throwIfAborted();

  const { httpUrl = "" } = running;
  writeRunning(folder.path, { httpUrl, apiKey, settings: { ...variables, FRESHET_PORT: new URL(httpUrl).port } });
  const mayShowKey = apiKey !== settings.BOOTSTRAP_API_KEY || process.stdout.isTTY;
  const { DATABASE_URL: _, ...localKafka } = local;
  const place = { localKafka, dataFolder: folder.path, command: ownCommand(folder.path) };
  console.log(banner({ httpUrl, apiKey: mayShowKey ? apiKey : undefined, settings, ownsDatabase, ...place }));

  const api = createApiClient({ url: httpUrl, key: apiKey });
  const begun = demo ? demo.play(api, running.context) : subscribe(api, options.subscriptions);
  throw await Promise.race([running.failed, begun.then(() => running.failed)]);
}
