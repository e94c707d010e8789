import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Argument, type Command, Option } from "commander";
import { DATASETS, type Dataset, hasTenant, type Selection } from "../../../../db/export/datasets.ts";
import { renameDurably } from "../../../../infra/local/files.ts";
import { readSettings, requireSetting } from "../../../../infra/runtime/settings/index.ts";
import { interruption } from "../../interruption.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, repeated, wholeNumber, withData } from "../../options.ts";
import { printJson } from "../../output.ts";
import { writeOut } from "../../stdout.ts";
import { findEnvironment } from "../../target.ts";
import { withDatabase } from "../../wiring/database.ts";
import { FORMATS, type Format, formatOfFile } from "./formats.ts";
import { exportIncrement } from "./increment.ts";
import { writeDraft, writeSelection } from "./write.ts";

interface ExportOptions extends CommonOptions {
  out?: string;
  dir?: string;
  format?: Format;
  fullText: boolean;
  tenant?: string;
  source?: number[];
  since?: Date;
  until?: Date;
}

async function toFile(databaseUrl: string, selection: Selection, format: Format, file: string) {
  if (!existsSync(dirname(file))) throw new Error(`There is no folder ${dirname(file)}.`);
  // Renaming would replace a device or a pipe.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error(`${file} is not a plain file.`);
  const draft = join(dirname(file), `.${basename(file)}.${process.pid}.draft`);
  const { rows } = await writeDraft(databaseUrl, selection, format, draft, interruption());
  renameDurably(draft, file);
  return { rows, file };
}

async function run(dataset: Dataset, options: ExportOptions): Promise<void> {
  const { dir, format, fullText, since, until, source: sourceIds } = options;
  const out = options.out === "-" ? undefined : options.out;
  const tenant = options.tenant?.toLowerCase();
  const selection = { dataset, fullText, tenant, sourceIds, since, until };
  if (dir && dataset !== "changes") throw new Error("--dir keeps a cursor, which only changes have. Use --out.");
  if (since && until && since >= until) throw new Error("--since must be before --until.");
  if (!dir && !out && format === "parquet" && process.stdout.isTTY)
    throw new Error("Parquet is binary. Use --out FILE.");

  await withDatabase(options, async (db) => {
    if (tenant && !(await hasTenant(db, tenant))) throw new Error(`There is no tenant ${tenant}.`);
  });
  const url = requireSetting(readSettings(findEnvironment(options)), "DATABASE_URL");
  let result: { rows: number; file: string | null };
  if (dir) result = await exportIncrement(url, selection, format ?? "parquet", dir, interruption());
  else if (out) result = await toFile(url, selection, format ?? formatOfFile(out), out);
  else return void (await writeSelection(url, selection, format ?? "ndjson", writeOut));
  if (options.json) printJson(result);
  else console.log(result.file ? `Wrote ${result.rows} rows to ${result.file}.` : "No new changes.");
}

export function define(command: Command): void {
  withData(command)
    .addArgument(new Argument("<what>", "the rows to write").choices(Object.keys(DATASETS)))
    .option("-o, --out <file>", "the file to write, whose extension gives the format (default: NDJSON on stdout)")
    .addOption(
      new Option("--dir <folder>", "add a dated file with the changes since the last run").conflicts([
        "out",
        "since",
        "until",
      ]),
    )
    .addOption(new Option("--format <format>", "in place of the extension's").choices(Object.keys(FORMATS)))
    .option("--no-full-text", "leave out the full_text column")
    .option("--tenant <name>", "only this tenant's rows (default: every tenant's)")
    .option("--source <id>", "only this source's rows; repeatable", repeated(wholeNumber))
    .option("--since <time>", "only rows stored from this time (UTC unless it says) or age, such as 7d", moment)
    .option("--until <time>", "only rows stored before it", moment)
    .option("--json", "report the file and its number of rows as JSON")
    .action(run);
}
