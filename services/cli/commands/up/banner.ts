import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defaultDataFolder } from "../../../../infra/local/state.ts";
import { packageFile } from "../../../../infra/runtime/package-root.ts";
import type { Settings } from "../../../../infra/runtime/settings/index.ts";
import { plain } from "../../plain.ts";

export interface BannerFacts {
  httpUrl: string;
  /** Undefined when the key is the user's own and the output may be kept in a log. */
  apiKey: string | undefined;
  settings: Settings;
  ownsDatabase: boolean;
  /** The settings that lead to the local broker. Empty if the broker is the user's own. */
  localKafka: Record<string, string>;
  dataFolder: string;
  /** The words that run another freshet command against this instance. */
  command(...words: string[]): string[];
}

/** Only the host and path, since a password may also be a query parameter. */
function withoutCredentials(address: string): string {
  const url = URL.parse(address);
  return url ? `${url.protocol}//${url.host}${url.pathname}` : "(as set)";
}

/** How to run this very freshet from another terminal. In a clone or under npx, no `freshet` is on that one's PATH. */
export function ownCommand(dataFolder: string): (...words: string[]) => string[] {
  const main = packageFile("dist/services/cli/main.js");
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .map((folder) => join(folder, "freshet"))
    .find((path) => existsSync(path));
  const program = onPath && realpathSync(onPath) === main ? ["freshet"] : ["node", main];
  // Without --data a command prefers the servers that its environment names, which the demo does not use.
  const isFoundUnaided = dataFolder === defaultDataFolder() && !process.env.DATABASE_URL && !process.env.KAFKA_BROKERS;
  const data = isFoundUnaided ? [] : ["--data", dataFolder];
  return (...words) => [...program, ...words, ...data];
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function consumerLines(variables: Record<string, string>): string[] {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellWord(value)}`);
  return ["For consumers of your own, and those in docs/examples:", `  export ${assignments.join(" ")}`, ""];
}

export function banner(given: BannerFacts): string {
  const { httpUrl, apiKey, settings, ownsDatabase, localKafka, dataFolder, command } = given;
  const { KAFKA_BROKERS: brokers = [], DATABASE_URL: database = "", SCHEMA_REGISTRY_URL: registry } = settings;
  const facts = {
    Console: apiKey ? `${httpUrl}/#key=${encodeURIComponent(apiKey)}` : `${httpUrl}/`,
    API: `${httpUrl}/api/v1`,
    "API key": apiKey ?? "the value of BOOTSTRAP_API_KEY",
    Kafka: brokers.join(","),
    Registry: registry ? withoutCredentials(registry) : `${httpUrl}/registry`,
    Database: ownsDatabase ? database : withoutCredentials(database),
    Data: dataFolder,
  };
  const line = (...words: string[]) =>
    `  ${command(...words)
      .map(shellWord)
      .join(" ")}`;
  const lines = [
    "",
    "freshet is running. Ctrl-C stops it.",
    "",
    ...Object.entries(facts).map(([name, value]) => `  ${name.padEnd(10)}${value}`),
    "",
    `In another terminal, read the topic ${settings.FRESHET_TOPIC_PREFIX}items:`,
    line("tail", "items"),
    "",
    ...(localKafka.KAFKA_BROKERS ? consumerLines({ ...localKafka, SCHEMA_REGISTRY_URL: facts.Registry }) : []),
  ];
  return lines.map(plain).join("\n");
}
