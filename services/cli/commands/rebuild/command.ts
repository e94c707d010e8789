import progress from "cli-progress";
import { type Command, Option } from "commander";
import type { Difference } from "../../../../db/rebuild/check.ts";
import { createIfDropped } from "../../../../db/server.ts";
import { openBus } from "../../../../infra/kafka/bus.ts";
import { createLog } from "../../../../infra/runtime/log.ts";
import { requireSetting, type Settings } from "../../../../infra/runtime/settings/index.ts";
import { stagesAtLoss } from "../../../runtime/topics/losses.ts";
import { counted } from "../../counted.ts";
import { interruption } from "../../interruption.ts";
import type { CommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { writeOut } from "../../stdout.ts";
import { openContext } from "../../wiring/context.ts";
import { prepareDatabase } from "../../wiring/prepare-database.ts";
import { check } from "./check.ts";
import type { Progress } from "./log-reader.ts";
import { assertServicesStopped, assertTopicsReadable, restoreBackup } from "./prepare.ts";
import { rebuild } from "./rebuild.ts";
import { type Keeper, withServers } from "./servers.ts";

interface Run {
  settings: Settings;
  keeper: Keeper;
  json: boolean | undefined;
  backup: string | undefined;
  stopping: AbortSignal;
  show: Progress;
  /** Takes the bar off the terminal. */
  hide(): void;
}

const unreadableNote = (count: number) => (count > 0 ? ` ${counted(count, "record")} could not be decoded.` : "");

async function runRebuild({ settings, keeper, json, backup, stopping, show, hide }: Run): Promise<void> {
  if (keeper === "up") throw new Error("Stop `freshet up` first. A rebuild starts the folder's servers itself.");
  const bus = await openBus(settings, createLog(settings.FRESHET_LOG_LEVEL));
  try {
    await assertTopicsReadable(bus);
    if (keeper === "outside") await assertServicesStopped(bus, stopping);
  } finally {
    await bus.close();
  }
  const databaseUrl = requireSetting(settings, "DATABASE_URL");
  const created = await createIfDropped(databaseUrl);
  if (created) console.error(plain(`Created the database ${created}.`));
  if (backup) await restoreBackup(backup, databaseUrl, !process.env.DATABASE_URL);
  await prepareDatabase(settings);

  const context = await openContext(settings);
  const rebuilt = await rebuild(context, show).finally(context.close);
  hide();
  if (json) return printJson(rebuilt);
  const { sources, items, restored_sources, restored_revisions, restored_alerts, applied_changes } = rebuilt;
  console.log(
    `Restored ${counted(restored_sources, "source")}, ${counted(restored_revisions + applied_changes, "revision")}` +
      `${rebuilt.restored_articles > 0 ? `, ${counted(rebuilt.restored_articles, "article")}` : ""} and ${counted(restored_alerts, "alert")}. ` +
      `The database now holds ${counted(sources, "source")} and ${counted(items, "item")}.${unreadableNote(rebuilt.unreadable_records)}\n` +
      "API keys, rules, channels, feeds' credentials and deliveries are not in the topics: they are as the backup had them, if there was one.",
  );
}

function differenceLine({ source_id, external_id, problem }: Difference): string {
  return `${plain(external_id === null ? `source ${source_id}` : `item ${source_id}:${external_id}`)}: ${problem}\n`;
}

async function runCheck({ settings, json, show, hide }: Run): Promise<void> {
  const context = await openContext(settings);
  // Every item may differ, so even the JSON is written as it is found.
  let lead = '{"found": [\n';
  async function report(differences: Difference[]): Promise<void> {
    hide();
    if (differences.length === 0) return;
    // Before they are written, since the reader may leave.
    process.exitCode = 1;
    if (!json) return writeOut(differences.map(differenceLine).join(""));
    await writeOut(lead + differences.map((difference) => JSON.stringify(difference)).join(",\n"));
    lead = ",\n";
  }
  const checked = await assertTopicsReadable(context.bus)
    .then(() => check(context, show, report))
    .then(async (compared) => ({ ...compared, recovering: await stagesAtLoss(context) }))
    .finally(context.close);
  const { sources, items, differences, unreadable_records, recovering } = checked;
  const verdict = differences === 0 ? "The database agrees with the topics" : counted(differences, "difference");
  const compared = `${counted(sources, "source")} and ${counted(items, "item")} compared`;
  if (json) console.log(`${differences === 0 ? '{"found": [' : "\n"}], ${JSON.stringify(checked).slice(1)}`);
  else console.log(`${verdict}: ${compared}.${unreadableNote(unreadable_records)}`);
  for (const stage of recovering) console.error(`The ${stage} may have missed records, so both may still lack items.`);
  if (recovering.length > 0) process.exitCode = 1;
}

export function define(command: Command): void {
  command
    .option("--check", "only compare, and name each difference; exits with 1 if there is one")
    .addOption(
      new Option(
        "--backup <file>",
        "first load this file of `pg_dump --format=custom` into an empty database",
      ).conflicts("check"),
    )
    .option("--data <dir>", "the data folder of an `up`, which for a rebuild must be stopped")
    .option("--json", "print JSON")
    .action(async (options: CommonOptions & { check?: boolean; backup?: string }) => {
      const stopping = interruption();
      const bar = new progress.SingleBar(
        { format: "{step} {bar} {percentage}%", clearOnComplete: true },
        progress.Presets.shades_classic,
      );
      const show: Progress = (step, fraction) => {
        if (stopping.aborted) throw new Error("Interrupted. Nothing was taken from the topics.");
        if (bar.isActive) bar.update(fraction, { step });
        else bar.start(1, fraction, { step });
      };
      const run = { json: options.json, backup: options.backup, stopping, show, hide: () => bar.stop() };
      await withServers(options, (settings, keeper) =>
        (options.check ? runCheck : runRebuild)({ ...run, settings, keeper }),
      ).finally(run.hide);
    });
}
