import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defaultDataFolder } from "../../../../infra/local/state.ts";
import { packageFile } from "../../../../infra/runtime/package-root.ts";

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
