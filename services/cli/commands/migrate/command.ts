import type { Command } from "commander";
import { readSettings } from "../../../../infra/runtime/settings/index.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { findEnvironment } from "../../target.ts";
import { prepareDatabase } from "../../wiring/prepare-database.ts";

export function define(command: Command): void {
  withCommonOptions(command).action(async (options: CommonOptions) => {
    const applied = await prepareDatabase(readSettings(findEnvironment(options)));
    if (options.json) printJson({ applied });
    else console.log(applied.length > 0 ? `Applied ${applied.join(", ")}.` : "The database is up to date.");
  });
}
