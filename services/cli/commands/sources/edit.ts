import type { Command } from "commander";
import { connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, repeated, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson } from "../../output.ts";
import { defineAdd } from "./add.ts";
import { type ChoiceOptions, defineSwitching, editMany, onlyId, withChoice } from "./bulk.ts";
import { forEach } from "./for-each.ts";
import { changesOf, type SourceOptions, withSelectorClearing, withSourceOptions } from "./options.ts";
import { adjustsReader } from "./reader-options.ts";
import type { Source } from "./view.ts";
import { describeWait, timeUntil } from "./wait.ts";

type EditOptions = SourceOptions & ChoiceOptions & { url?: string; addTag?: string[]; removeTag?: string[] };

function defineEdit(command: Command): void {
  const edit = command.command("edit").description("Change sources; --tag, --header and --map replace the old ones");
  withChoice(withSelectorClearing(withSourceOptions(edit)), "--tagged <tag>")
    .option("--add-tag <tag>", "a tag beside those that it has; may be repeated", repeated(String))
    .option("--remove-tag <tag>", "a tag to take away; may be repeated", repeated(String))
    .option("--url <address>", "another address")
    .option("--no-tag", "remove its tags")
    .option("--no-auth", "remove its user name and password")
    .option("--no-header", "remove its headers")
    .option("--no-reader", "read it as a feed again")
    .option("--no-full-text", "stop reading its items' pages")
    .option("--no-map", "remove its field mapping")
    .action(async (ids: number[] = [], options: EditOptions) => {
      const { url, addTag: add_tags, removeTag: remove_tags } = options;
      const [api, id] = [connectApi(options), onlyId(ids, options)];
      const present = id !== undefined && adjustsReader(options) ? await api.get<Source>(`/sources/${id}`) : undefined;
      const set = { url, ...changesOf(options, present?.reader) };
      if (id !== undefined && !add_tags && !remove_tags) {
        const expected = present && { reader: present.reader };
        return (options.json ? printJson : printFields)(
          await api.patch<Source>(`/sources/${id}`, { ...set, expected }),
        );
      }
      if (url) throw new Error("--url goes with one id, and with no filter, --add-tag, --remove-tag or --dry-run.");
      await editMany("Changed", ids, { set, add_tags, remove_tags }, options);
    });
}

async function refresh(ids: number[] = [], options: CommonOptions): Promise<void> {
  const api = connectApi(options);
  if (ids.length === 0) {
    const answer = await api.post<{ count: number; waiting: number; waiting_until: string | null }>("/sources/refresh");
    if (options.json) return printJson(answer);
    const { count, waiting, waiting_until: until } = answer;
    console.log(`Polling ${counted(count - waiting, "source")}.`);
    if (until)
      console.log(`${counted(waiting, "source")} must wait, for up to ${timeUntil(until)}, after a site's HTTP 429.`);
    return;
  }
  const answers: unknown[] = [];
  await forEach(ids, async (id) => {
    const source = await api.post<Source>(`/sources/${id}/refresh`);
    answers.push(source);
    if (!options.json) console.log(describeWait(source) ?? `Polling source ${id}.`);
  });
  if (options.json) printJson(ids.length > 1 ? answers : answers[0]);
}

export function defineEditing(command: Command): void {
  defineAdd(command);
  defineEdit(command);
  defineSwitching(command);
  withCommonOptions(command.command("refresh").description("Poll sources now; with no id, all of them"))
    .argument("[id...]", "the sources' ids", repeated(wholeNumber))
    .action(refresh);
}
