import { existsSync } from "node:fs";
import type { Command } from "commander";
import { type ApiClient, ApiError, connectApi } from "../../api-client.ts";
import { wholeNumber } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { reportFirstPolls } from "./first-polls.ts";
import { forEach } from "./for-each.ts";
import { changesOf, type SourceOptions, withSourceOptions } from "./options.ts";
import { settingsOfChoice } from "./preview.ts";
import type { Source } from "./view.ts";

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

export function defineAdd(command: Command): void {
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
