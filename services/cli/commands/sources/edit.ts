import { existsSync } from "node:fs";
import type { Command } from "commander";
import { type ApiClient, ApiError, connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, repeated, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { reportFirstPolls } from "./first-polls.ts";
import { changesOf, type SourceOptions, withSourceOptions } from "./options.ts";
import type { Source } from "./view.ts";

/** Does each in turn. One that the API refuses is reported, and the others are still done. */
async function forEach<Input>(inputs: Input[], act: (input: Input) => Promise<unknown>): Promise<void> {
  for (const input of inputs) {
    await act(input).catch((error) => {
      if (!(error instanceof ApiError) || inputs.length === 1 || error.status === 401) throw error;
      console.error(plain(`${String(input).replace(/[^/]*:[^/]*@/, "")}: ${error.message}`));
      process.exitCode = 1;
    });
  }
}

async function add(api: ApiClient, body: object, json: boolean | undefined): Promise<Source> {
  const headers = { "content-type": "application/json" };
  const response = await api.send("/sources", { method: "POST", headers, body: JSON.stringify(body) });
  const source = (await response.json()) as Source;
  const verb = response.status === 201 ? "Added" : "Already added as";
  if (!json) console.log(plain(`${verb} source ${source.id}: ${source.url ?? source.title ?? source.type}`));
  return source;
}

function defineAdd(command: Command): void {
  withSourceOptions(command.command("add").description("Add feeds, sites, channels, profiles or repositories"))
    .argument("[address...]", "as you have it; the scheme may be left out")
    .option("--external", "add a source whose items a producer writes")
    .option("--paused", "do not poll it yet")
    .action(async (urls: string[], options: SourceOptions & { external?: boolean; paused?: boolean }) => {
      if (urls.length > 0 === Boolean(options.external)) throw new Error("Give an address, or else --external.");
      const file = urls.find((url) => /\.(opml|xml|txt|csv)$/i.test(url) && existsSync(url));
      if (file) throw new Error(`${file} is a file. \`freshet sources import ${file}\` adds the feeds that it lists.`);
      const api = connectApi(options);
      const settings = {
        ...changesOf(options),
        state: options.paused && "paused",
        type: options.external && "external",
      };
      const added: Source[] = [];
      await forEach(options.external ? [undefined] : urls, async (url) =>
        added.push(await add(api, { url, ...settings }, options.json)),
      );
      if (options.json) printJson(urls.length > 1 ? added : added[0]);
      else await reportFirstPolls(api, added);
    });
}

function defineEdit(command: Command): void {
  withSourceOptions(command.command("edit").description("Change a source; tags and headers replace the old ones"))
    .argument("<id>", "the source's id", wholeNumber)
    .option("--url <address>", "another address")
    .option("--no-tag", "remove its tags")
    .option("--no-auth", "remove its user name and password")
    .option("--no-header", "remove its headers")
    .option("--no-map", "remove its field mapping")
    .action(async (id: number, options: SourceOptions & { url?: string }) => {
      const source = await connectApi(options).patch<Source>(`/sources/${id}`, {
        url: options.url,
        ...changesOf(options),
      });
      (options.json ? printJson : printFields)(source);
    });
}

const ACTIONS = {
  pause: ["Stop polling sources", "Paused"],
  resume: ["Poll paused or retired sources again", "Resumed"],
  refresh: ["Poll sources now; with no id, all of them", "Polling"],
  remove: ["Remove sources, keeping their items", "Removed"],
};

async function refreshAll(api: ApiClient, json: boolean | undefined): Promise<void> {
  const answer = await api.post<{ count: number }>("/sources/refresh");
  if (json) printJson(answer);
  else console.log(`Polling ${counted(answer.count, "source")}.`);
}

export function defineEditing(command: Command): void {
  defineAdd(command);
  defineEdit(command);
  for (const [action, [description = "", verb]] of Object.entries(ACTIONS)) {
    withCommonOptions(command.command(action).description(description))
      .argument(action === "refresh" ? "[id...]" : "<id...>", "the sources' ids", repeated(wholeNumber))
      .action(async (ids: number[] = [], options: CommonOptions) => {
        const api = connectApi(options);
        if (ids.length === 0) return refreshAll(api, options.json);
        const answers: unknown[] = [];
        await forEach(ids, async (id) => {
          const answer = await (action === "remove"
            ? api.delete(`/sources/${id}`)
            : api.post(`/sources/${id}/${action}`));
          answers.push(answer ?? { id, state: "removed" });
          if (!options.json) console.log(`${verb} source ${id}.`);
        });
        if (options.json) printJson(ids.length > 1 ? answers : answers[0]);
      });
  }
}
