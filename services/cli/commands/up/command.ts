import type { Command } from "commander";
import { defaultDataFolder } from "../../../../infra/local/state.ts";
import { DEFAULT_PORT } from "../../../../infra/runtime/settings/core.ts";
import { wholeNumber } from "../../options.ts";
import { readSubscriptions } from "./subscriptions.ts";
import { runUp } from "./up.ts";

export function define(command: Command): void {
  command
    .argument("[feeds...]", "addresses to follow, and OPML files to import")
    .option("--data <dir>", "where freshet keeps its data", defaultDataFolder())
    .option("--port <number>", `the HTTP port (default: ${DEFAULT_PORT}, or the next free one)`, wholeNumber)
    .option("--demo", "follow generated feeds, with no network and apart from your own data")
    .action(async (feeds: string[], { data, port, demo = false }: { data: string; port?: number; demo?: boolean }) => {
      if (demo && feeds.length > 0) command.error("error: --demo has feeds of its own. Leave it out to follow yours.");
      if (data.trim() === "") command.error("error: --data needs the name of a folder.");
      await runUp({ data, port, demo, subscriptions: readSubscriptions(feeds) });
      // Whatever did not drain in time would keep the process alive.
      process.exit(0);
    });
}
