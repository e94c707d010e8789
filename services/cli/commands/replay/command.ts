import { setTimeout as sleep } from "node:timers/promises";
import progress from "cli-progress";
import type { Command } from "commander";
import type { Difference } from "../../../api/routes/replay/shapes.ts";
import { type ApiClient, ApiError, connectApi } from "../../api-client.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, unusedOption, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { replayArticles } from "./articles.ts";
import { agedOutNote, differenceLines, type Replay, summaryLines } from "./report.ts";

interface ReplayOptions extends CommonOptions {
  source?: number[];
  since?: Date;
  until?: Date;
  apply?: boolean;
  prune?: boolean;
  everyTenant?: boolean;
  show: number;
  wait: boolean;
}

const POLL_MS = 200;
const QUEUED_HINT_MS = 10_000;
const LISTED = 50;

const idList = (text: string, earlier: number[] = []) => [
  ...earlier,
  ...text
    .trim()
    .split(/[\s,]+/)
    .map(wholeNumber),
];

async function follow(api: ApiClient, first: Replay): Promise<Replay> {
  let replay = first;
  const leave = () =>
    `Replay ${replay.id} goes on. \`freshet replay show ${replay.id}\` follows it, and \`cancel\` stops it.`;
  const bar = new progress.SingleBar(
    { format: "{state} {bar} {percentage}% {left}", clearOnComplete: true, noTTYOutput: true, notTTYSchedule: 10_000 },
    progress.Presets.shades_classic,
  );
  const hint = setTimeout(() => {
    if (replay.state !== "queued") return;
    console.error("\nStill queued. A replay needs a normalizer and a sink running, and waits for any earlier --apply.");
  }, QUEUED_HINT_MS);
  process.once("SIGINT", () => {
    bar.stop();
    console.error(leave());
    process.exit(130);
  });
  try {
    for (let polls = 0; !replay.finished_at; polls++) {
      const shown = {
        state: replay.state,
        left: replay.seconds_left === null ? "" : `about ${replay.seconds_left} s left`,
      };
      // A short replay is over before it needs a bar.
      if (polls === 3) bar.start(1, replay.progress, shown);
      else if (polls > 3) bar.update(replay.progress, shown);
      await sleep(POLL_MS);
      replay = await api.get<Replay>(`/replays/${replay.id}`);
    }
    if (replay.state === "done") bar.update(1, { state: replay.state, left: "" });
    return replay;
  } catch (error) {
    throw error instanceof ApiError && error.status < 500
      ? error
      : new Error(`${(error as Error).message}\n${leave()}`);
  } finally {
    clearTimeout(hint);
    bar.stop();
  }
}

async function report(api: ApiClient, started: Replay, { wait, show, json }: ReplayOptions): Promise<void> {
  const replay = wait ? await follow(api, started) : started;
  const differences = show > 0 ? await api.list<Difference>(`/replays/${replay.id}/differences`, {}, show) : [];
  if (json) printJson({ ...replay, differences });
  else {
    const { added = 0, changed = 0, withdrawn = 0 } = replay.counts ?? {};
    const more = added + changed + withdrawn - differences.length;
    const lines = [...differences.flatMap(differenceLines), ...(more > 0 && show > 0 ? [`and ${more} more`, ""] : [])];
    console.log([...lines, ...summaryLines(replay), agedOutNote(replay) ?? []].flat().join("\n"));
  }
  if (replay.state === "failed") throw new Error(`The replay failed: ${replay.error}`);
  if (replay.state === "cancelled") process.exitCode = 1;
}

export function define(command: Command): void {
  withCommonOptions(command)
    .configureHelp({ showGlobalOptions: true })
    .option("--source <id>", "only this source; may be given several times", idList)
    .option("--since <time>", "only snapshots stored since a time, or an age such as 2d", moment)
    .option("--until <time>", "only snapshots stored before a time", moment)
    .option("--apply", "make the changes; without it, only show them")
    .option("--prune", "also withdraw items that these snapshots once produced and no longer do")
    .option("--every-tenant", "every tenant's feeds, not only your key's")
    .option("--show <count>", "how many items to show field by field, up to 1000", wholeNumber, 10)
    .option("--no-wait", "do not wait for the replay to end")
    .action(async (options: ReplayOptions) => {
      const { source: source_ids, since, until, apply, prune, everyTenant: every_tenant } = options;
      const api = connectApi(options);
      const replay = await api.post<Replay>("/replays", { source_ids, since, until, apply, prune, every_tenant });
      await report(api, replay, options);
    });

  /** The options are the parent's, so that they may come on either side of the subcommand's name. */
  const options = () => command.opts<ReplayOptions>();
  const subcommand = (name: string, used: (keyof ReplayOptions)[], description: string) =>
    command
      .command(name)
      .description(description)
      .hook("preAction", () => {
        const unused = unusedOption(command, used);
        if (unused) command.error(`error: replay ${name} does not take ${unused}`);
      });

  subcommand(
    "articles",
    ["source", "apply", "show"],
    "Find the articles on kept pages again, with today's extractor and selectors",
  ).action(() => replayArticles(connectApi(options()), options()));

  subcommand("apply", ["apply", "show", "wait"], "Make the changes that a preview showed, and no others")
    .argument("<id>", "the preview's id", wholeNumber)
    .action(async (id: number) => {
      const api = connectApi(options());
      await report(api, await api.post<Replay>(`/replays/${id}/apply`), options());
    });

  subcommand("show", ["show", "wait"], "Follow a replay to its end, and show what it found")
    .argument("<id>", "the replay's id", wholeNumber)
    .action(async (id: number) => {
      const api = connectApi(options());
      await report(api, await api.get<Replay>(`/replays/${id}`), options());
    });

  subcommand("list", [], "List the latest replays").action(async () => {
    const replays = await connectApi(options()).list<Replay>("/replays", {}, LISTED);
    if (options().json) return printJson(replays);
    printTable(replays, {
      id: (replay) => replay.id,
      started: (replay) => replay.created_at,
      mode: ({ apply, prune }) => `${apply ? "apply" : "preview"}${prune ? ", prune" : ""}`,
      state: (replay) => (replay.finished_at ? replay.state : `${replay.state} ${Math.floor(replay.progress * 100)}%`),
      snapshots: (replay) => replay.snapshots,
      added: (replay) => replay.counts?.added,
      changed: (replay) => replay.counts?.changed,
      withdrawn: (replay) => replay.counts?.withdrawn,
    });
  });

  subcommand("cancel", [], "Stop a replay; what it has applied stays")
    .argument("<id>", "the replay's id", wholeNumber)
    .action(async (id: number) => {
      const replay = await connectApi(options()).post<Replay>(`/replays/${id}/cancel`);
      if (options().json) printJson(replay);
      else console.log(replay.state === "cancelled" ? `Cancelled replay ${id}.` : `Replay ${id} was already over.`);
    });
}
