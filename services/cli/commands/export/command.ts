import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Argument, type Command, Option } from "commander";
import { DATASETS, type Dataset, type Selection } from "../../../../db/export/datasets.ts";
import { tenantExists } from "../../../../db/quotas/quotas.ts";
import { renameDurably } from "../../../../infra/local/files.ts";
import { readSettings, requireSetting } from "../../../../infra/runtime/settings/index.ts";
import { bucketPathOf } from "../../../domain/export/destination.ts";
import { counted } from "../../counted.ts";
import { interruption } from "../../interruption.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, repeated, wholeNumber, withData } from "../../options.ts";
import { printJson } from "../../output.ts";
import { writeOut } from "../../stdout.ts";
import { findEnvironment } from "../../target.ts";
import { withDatabase } from "../../wiring/database.ts";
import { FORMATS, type Format, formatOfFile } from "./formats.ts";
import { type Added, exportIncrement } from "./increment.ts";
import { type Written, writeDraft, writeSelection } from "./write.ts";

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

async function toFile(databaseUrl: string, selection: Selection, format: Format, file: string): Promise<Added> {
  const signal = interruption();
  const write = (draft: string) => writeDraft(databaseUrl, selection, format, draft, signal);
  const path = bucketPathOf(file);
  if (path?.key === "") throw new Error(`${file} names a bucket and no file in it.`);
  const { rows } = await (path
    ? (await import("./bucket-folder.ts")).writeToBucket(path, write, signal)
    : writeInPlace(file, write));
  return { rows, file, files: [file] };
}

async function writeInPlace(file: string, write: (draft: string) => Promise<Written>): Promise<Written> {
  if (!existsSync(dirname(file))) throw new Error(`There is no folder ${dirname(file)}.`);
  // Renaming would replace a device or a pipe.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error(`${file} is not a plain file.`);
  const draft = join(dirname(file), `.${basename(file)}.${process.pid}.draft`);
  const written = await write(draft);
  renameDurably(draft, file);
  return written;
}

async function run(dataset: Dataset, options: ExportOptions): Promise<void> {
  const { dir, format, fullText, since, until, source: sourceIds } = options;
  const out = options.out === "-" ? undefined : options.out;
  const tenant = options.tenant?.toLowerCase();
  const selection = { dataset, fullText, tenant, sourceIds, since, until };
  if (since && until && since >= until) throw new Error("--since must be before --until.");
  if (!dir && !out && format === "parquet" && process.stdout.isTTY)
    throw new Error("Parquet is binary. Use --out FILE.");

  await withDatabase(options, async (db) => {
    if (tenant && !(await tenantExists(db, tenant))) throw new Error(`There is no tenant ${tenant}.`);
  });
  const url = requireSetting(readSettings(findEnvironment(options)), "DATABASE_URL");
  let result: Added;
  if (dir) result = await exportIncrement(url, selection, format ?? "parquet", dir, interruption());
  else if (out) result = await toFile(url, selection, format ?? formatOfFile(out), out);
  else return void (await writeSelection(url, selection, format ?? "ndjson", writeOut));
  if (options.json) return printJson(result);
  const where = result.files.length > 1 ? `${result.files.length} files in ${dir}` : result.file;
  console.log(where ? `Wrote ${counted(result.rows, "row")} to ${where}.` : `No new ${dataset}.`);
}

export function define(command: Command): void {
  withData(command)
    .addArgument(new Argument("<what>", "the rows to write").choices(Object.keys(DATASETS)))
    .option(
      "-o, --out <file>",
      "a file or s3://BUCKET/KEY, whose extension gives the format (default: NDJSON on stdout)",
    )
    .addOption(
      new Option("--dir <folder>", "a folder or s3://BUCKET/PATH, to which each run adds what is new").conflicts([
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
