import { existsSync } from "node:fs";
import type { Command } from "commander";
import { withoutSecrets } from "../../../../schemas/address-secrets.ts";
import { type ApiClient, ApiError, connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, repeated, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { type ChoiceOptions, defineSwitching, editMany, onlyId, withChoice } from "./bulk.ts";
import { reportFirstPolls } from "./first-polls.ts";
import { changesOf, type SourceOptions, withSelectorClearing, withSourceOptions } from "./options.ts";
import { settingsOfChoice } from "./preview.ts";
import { adjustsReader } from "./reader-options.ts";
import type { Source } from "./view.ts";
import { describeWait, timeUntil } from "./wait.ts";

/** Does each in turn. One that the API refuses is reported, and the others are still done. */
async function forEach<Input>(inputs: Input[], act: (input: Input) => Promise<unknown>): Promise<void> {
  for (const input of inputs) {
    await act(input).catch((error) => {
      if (!(error instanceof ApiError) || inputs.length === 1 || error.status === 401) throw error;
      console.error(plain(`${withoutSecrets(String(input))}: ${error.message}`));
      process.exitCode = 1;
    });
  }
}

async function add(api: ApiClient, body: object, json: boolean | undefined): Promise<Source> {
  const headers = { "content-type": "application/json" };
  const response = await api
    .send("/sources", { method: "POST", headers, body: JSON.stringify(body) })
    .catch((error) => {
      if (!(error instanceof ApiError)) throw error;
      error.message = error.message.replace("turn discovery off", "give --no-discover");
      if (error.problem.can_preview) error.message += " `freshet sources preview ADDRESS` shows what it offers.";
      throw error;
    });
  const source = (await response.json()) as Source;
  const verb = response.status === 201 ? "Added" : "Already added as";
  if (!json) console.log(plain(`${verb} source ${source.id}: ${source.url ?? source.title ?? source.type}`));
  return source;
}

function defineAdd(command: Command): void {
  withSourceOptions(command.command("add").description("Add feeds, sites, channels, profiles or repositories"))
    .argument("[address...]", "as you have it; the scheme may be left out")
    .option("--external", "add a source whose items a producer writes")
    .option("--choice <number>", "follow what `preview` shows under this number", wholeNumber)
    .option("--paused", "do not poll it yet")
    .action(
      async (urls: string[], options: SourceOptions & { external?: boolean; paused?: boolean; choice?: number }) => {
        if (urls.length > 0 === Boolean(options.external)) throw new Error("Give an address, or else --external.");
        const file = urls.find((url) => /\.(opml|xml|txt|csv)$/i.test(url) && existsSync(url));
        if (file)
          throw new Error(`${file} is a file. \`freshet sources import ${file}\` adds the feeds that it lists.`);
        const api = connectApi(options);
        const settings = {
          ...changesOf(options),
          state: options.paused && "paused",
          type: options.external && "external",
        };
        const added: Source[] = [];
        await forEach(options.external ? [undefined] : urls, async (url) => {
          const chosen =
            url && options.choice !== undefined ? await settingsOfChoice(api, url, options.choice, options) : {};
          added.push(await add(api, { url, ...settings, ...chosen }, options.json));
        });
        if (options.json) printJson(urls.length > 1 ? added : added[0]);
        else await reportFirstPolls(api, added);
      },
    );
}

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
