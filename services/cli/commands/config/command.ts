import type { Command } from "commander";
import { getEncoding } from "encoding-sniffer";
import type { Applied } from "../../../api/routes/config/shapes.ts";
import { variablesIn } from "../../../domain/config/variables.ts";
import { connectApi } from "../../api-client.ts";
import { readNamedFile } from "../../file-fault.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { reportOf } from "./report.ts";

async function readText(path: string): Promise<string> {
  const bytes = await readNamedFile(path);
  try {
    // By its byte order mark alone: a template in the file may declare an encoding of its own.
    const encoding = getEncoding(bytes, { maxBytes: 3, defaultEncoding: "utf-8" });
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path}: The file is not in UTF-8. Save it as UTF-8.`);
  }
}

async function apply(path: string, options: CommonOptions & { dryRun?: boolean; prune?: boolean }): Promise<void> {
  const { dryRun = false, prune } = options;
  const file = await readText(path);
  const variables = Object.fromEntries(variablesIn(file).map((name) => [name, process.env[name]]));
  const result = await connectApi(options).post<Applied>("/config/apply", { file, variables, prune, dry_run: dryRun });
  if (options.json) printJson(result);
  else console.log(reportOf(result, dryRun));
}

export function define(command: Command): void {
  withCommonOptions(command.command("export"))
    .description("Print the sources, channels and rules as YAML, with variables in place of secrets")
    .action(async (options: CommonOptions) => {
      const response = await connectApi(options).send("/config", {}, { format: options.json ? "json" : "yaml" });
      process.stdout.write(await response.text());
    });

  withCommonOptions(command.command("apply").description("Set up what a file lists: all of it, or on any fault none"))
    .argument("<file>", "the file, or - for standard input")
    .option("--dry-run", "only show the difference")
    .option("--prune", "also remove what the file's sections do not list")
    .action(apply);

  withCommonOptions(command.command("schema").description("Print the file's JSON Schema, for an editor")).action(
    async (options: CommonOptions) => printJson(await connectApi(options).get("/config/schema")),
  );
}
