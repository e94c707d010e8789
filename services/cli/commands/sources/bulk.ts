// The commands that take one source, a list of them or a filter.

import { type Command, Option } from "commander";
import type { ChosenSources, SourceSelection } from "../../../api/routes/sources/bulk.ts";
import { HEALTHS, type Health } from "../../../domain/sources/health.ts";
import { type ApiClient, connectApi } from "../../api-client.ts";
import { askFirst } from "../../ask-first.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, repeated, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";

export interface ChoiceOptions extends CommonOptions, Pick<SourceSelection, "state" | "type" | "all"> {
  tagged?: string;
  match?: string;
  health?: Health[];
  dryRun?: boolean;
}

const SHOWN_IDS = 20;

/** `edit` has `--tag` for the tags to set, so it passes only the other spelling. */
export function withChoice(command: Command, tagFlags = "--tag, --tagged <tag>"): Command {
  return command
    .argument("[id...]", "the sources' ids, unless a filter chooses them", repeated(wholeNumber))
    .option(tagFlags, "only those with this tag")
    .option("--match <text>", "only those with this in their title or address")
    .addOption(new Option("--health <health...>", "only those in this health").choices(HEALTHS))
    .addOption(new Option("--state <state>", "only those in this state").choices(["active", "paused"]))
    .addOption(new Option("--type <type>", "only those of this type").choices(["feed", "external"]))
    .option("--all", "every source")
    .option("--dry-run", "only say which sources these are");
}

function filterOf({ tagged: tag, match: q, health, state, type, all }: ChoiceOptions): SourceSelection | undefined {
  const filter = { tag, q, health, state, type, all };
  return Object.values(filter).some((value) => value !== undefined) ? filter : undefined;
}

/** The id, if the command is about just one source and is to be carried out. */
export const onlyId = (ids: number[], options: ChoiceOptions) =>
  ids.length === 1 && !filterOf(options) && !options.dryRun ? ids[0] : undefined;

function selectionOf(ids: number[], options: ChoiceOptions): SourceSelection {
  const filter = filterOf(options);
  if (ids.length === 0 && !filter) throw new Error("Give the sources' ids, a filter such as --tagged TAG, or --all.");
  return { ...filter, ids: ids.length > 0 ? ids : undefined };
}

function report(verb: string, chosen: ChosenSources, { json, dryRun }: ChoiceOptions): void {
  const { count, ids } = chosen;
  const listed = `${counted(count, "source")}: ${ids.slice(0, SHOWN_IDS).join(", ")}${count > SHOWN_IDS ? "…" : "."}`;
  if (json) printJson(chosen);
  else if (count === 0) console.log("No source matches.");
  else console.log(dryRun ? `Nothing is changed yet. This is about ${listed}` : `${verb} ${listed}`);
}

export async function editMany(verb: string, ids: number[], changes: object, options: ChoiceOptions): Promise<void> {
  const body = { where: selectionOf(ids, options), dry_run: options.dryRun, ...changes };
  report(verb, await connectApi(options).post("/sources/edit", body), options);
}

/** The answer is about the sources that were counted, even if others have come to pass the filter since. */
async function confirmedSelection(api: ApiClient, where: SourceSelection): Promise<SourceSelection> {
  const { count, ids } = await api.post<ChosenSources>("/sources/remove", { where, dry_run: true });
  if (count > 0) await askFirst(`This removes ${counted(count, "source")}, with any secrets.`);
  return { ids };
}

async function remove(ids: number[] = [], options: ChoiceOptions & { yes?: boolean }): Promise<void> {
  const api = connectApi(options);
  const id = onlyId(ids, options);
  if (id !== undefined) {
    await api.delete(`/sources/${id}`);
    return options.json ? printJson({ id, state: "removed" }) : console.log(`Removed source ${id}.`);
  }
  const given = selectionOf(ids, options);
  const where = given.ids || options.yes || options.dryRun ? given : await confirmedSelection(api, given);
  report("Removed", await api.post("/sources/remove", { where, dry_run: options.dryRun }), options);
}

const SWITCHES = [
  ["pause", "paused", "Stop polling sources", "Paused"],
  ["resume", "active", "Poll paused or retired sources again", "Resumed"],
] as const;

export function defineSwitching(sources: Command): void {
  for (const [action, state, description, verb] of SWITCHES) {
    withChoice(withCommonOptions(sources.command(action).description(description))).action(
      async (ids: number[] = [], options: ChoiceOptions) => {
        const id = onlyId(ids, options);
        if (id === undefined) return editMany(verb, ids, { set: { state } }, options);
        const source = await connectApi(options).post(`/sources/${id}/${action}`);
        return options.json ? printJson(source) : console.log(`${verb} source ${id}.`);
      },
    );
  }
  withChoice(withCommonOptions(sources.command("remove").description("Remove sources, keeping their items")))
    .option("-y, --yes", "do not ask first about those that a filter chooses")
    .action(remove);
}
