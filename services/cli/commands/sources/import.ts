import { setTimeout as sleep } from "node:timers/promises";
import progress from "cli-progress";
import type { Command } from "commander";
import type { ImportItem, Import as StoredImport } from "../../../../db/sources/imports.ts";
import { type ApiClient, connectApi, type Wire } from "../../api-client.ts";
import { readNamedFile } from "../../file-fault.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { type Columns, printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";

export type Import = Wire<StoredImport>;

interface ImportOptions extends CommonOptions {
  preview?: boolean;
  paused?: boolean;
}

const PROGRESS_MS = 100;
const SHOWN_ITEMS = 20;

async function upload(api: ApiClient, path: string): Promise<Import> {
  const body = await readNamedFile(path);
  const headers = { "content-type": "application/octet-stream" };
  return (await api.send("/imports", { method: "POST", body, headers })).json() as Promise<Import>;
}

async function confirm(api: ApiClient, id: number, paused = false): Promise<Import> {
  let current = await api.post<Import>(`/imports/${id}/confirm?state=${paused ? "paused" : "active"}`);
  const bar = new progress.SingleBar(
    { format: "Importing {bar} {value}/{total}", clearOnComplete: true },
    progress.Presets.shades_classic,
  );
  bar.start(current.new_items, current.imported_items);
  try {
    while (current.status === "importing") {
      await sleep(PROGRESS_MS);
      current = await api.get<Import>(`/imports/${id}`);
      bar.update(current.imported_items + current.failed_items);
    }
  } finally {
    bar.stop();
  }
  if (current.status === "failed")
    throw new Error(`The import failed after ${current.imported_items} sources: ${current.error}`);
  return current;
}

/** Previews and confirms at once, with a progress bar on a terminal. */
export async function importFile(api: ApiClient, path: string, paused = false): Promise<Import> {
  return confirm(api, (await upload(api, path)).id, paused);
}

async function report(api: ApiClient, result: Import, { json, paused }: ImportOptions): Promise<void> {
  if (json) return printJson(result);
  const isPreview = result.status === "preview_ready";
  const counts = [
    isPreview ? `${result.new_items} new` : `${result.imported_items} added`,
    result.existing_items && `${result.existing_items} already there`,
    result.duplicate_items && `${result.duplicate_items} listed twice`,
    result.invalid_items && `${result.invalid_items} invalid`,
    result.failed_items && `${result.failed_items} failed`,
  ];
  console.log(`${result.total_items} listed: ${counts.filter(Boolean).join(", ")}.`);
  for (const status of isPreview ? (["new", "invalid"] as const) : (["invalid", "failed"] as const)) {
    const count = result[`${status}_items`];
    if (count === 0) continue;
    const items = await api.list<ImportItem>(`/imports/${result.id}/items`, { status }, SHOWN_ITEMS);
    const detail: Columns<ImportItem> =
      status === "new" ? { tags: (item) => item.tags } : { why: (item) => item.error };
    console.log();
    printTable(items, { "#": (item) => item.position, [status]: (item) => item.url, ...detail });
    if (count > items.length) console.log(`and ${count - items.length} more`);
  }
  if (result.noted_items > 0) {
    const items = await api.list<ImportItem>(`/imports/${result.id}/items`, { noted: "true" });
    console.log("\nSettings from another reader:");
    for (const { position, url, note } of items) console.log(plain(`#${position} ${url}: ${note}`));
  }
  if (isPreview)
    console.log(
      `\nNothing is added yet. \`freshet sources confirm ${result.id}${paused ? " --paused" : ""}\` does that.`,
    );
}

export function defineImporting(command: Command): void {
  const paused = ["--paused", "do not poll the new sources yet"] as const;

  withCommonOptions(command.command("import").description("Add the feeds of an OPML file, or of a list of addresses"))
    .argument("<file>", "the file, or - for standard input")
    .option("--preview", "only show what would be added")
    .option(...paused)
    .action(async (path: string, options: ImportOptions) => {
      const api = connectApi(options);
      await report(api, await (options.preview ? upload(api, path) : importFile(api, path, options.paused)), options);
    });

  withCommonOptions(command.command("confirm").description("Carry out an import that was previewed"))
    .argument("<id>", "the import's id", wholeNumber)
    .option(...paused)
    .action(async (id: number, options: ImportOptions) => {
      const api = connectApi(options);
      await report(api, await confirm(api, id, options.paused), options);
    });

  withCommonOptions(command.command("export").description("Print every feed as OPML")).action(
    async (options: CommonOptions) => {
      const api = connectApi(options);
      if (options.json) printJson(await api.list("/sources", { type: "feed" }));
      else process.stdout.write(await (await api.send("/sources/export", {})).text());
    },
  );
}
