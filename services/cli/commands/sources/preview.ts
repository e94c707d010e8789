import type { Command } from "commander";
import type { SourceChoice, SourcePreview } from "../../../api/routes/sources/preview.ts";
import { type ApiClient, connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";
import { changesOf, type SourceOptions, withReadingOptions } from "./options.ts";

const SHOWN_OF_FIRST = 10;
const SHOWN_OF_OTHERS = 3;

function fetchPreview(api: ApiClient, url: string, options: SourceOptions): Promise<SourcePreview> {
  const { reader, mapping, basic_auth, headers } = changesOf(options);
  return api.post<SourcePreview>("/sources/preview", { url, reader, mapping, basic_auth, headers });
}

/** The settings of the choice that `preview` shows under a number. */
export async function settingsOfChoice(api: ApiClient, url: string, number: number, options: SourceOptions) {
  const { choices } = await fetchPreview(api, url, options);
  const choice = choices[number - 1];
  if (!choice)
    throw new Error(`There is no choice ${number}: the address offers ${counted(choices.length, "choice")}.`);
  // The pasted address may hold a password, which the choice's does not.
  return { url: choice.reader ? url : choice.url, reader: choice.reader, mapping: choice.mapping };
}

function describe({ url, format, reader, mapping }: SourceChoice): string {
  if (!reader) return `${format === "sitemap" ? "the sitemap" : "the feed"} ${url}`;
  if (reader.type === "page")
    return reader.items ? `the page's list ${reader.items}` : "the list that the page declares";
  const fields = Object.entries(mapping ?? {}).map(([field, path]) => `${field}=${path}`);
  return `the JSON list at "${reader.items}", with ${fields.join(" ") || "no field found"}`;
}

export function definePreview(command: Command): void {
  const preview = command
    .command("preview")
    .description("Show how an address can be followed, and its items, saving nothing");
  withReadingOptions(withCommonOptions(preview))
    .argument("<address>", "a site, a page that lists things, a sitemap or a JSON document")
    .action(async (url: string, options: SourceOptions) => {
      const result = await fetchPreview(connectApi(options), url, options);
      if (options.json) return printJson(result);
      for (const [index, choice] of result.choices.entries()) {
        console.log(plain(`${index + 1}. ${counted(choice.item_count, "item")} from ${describe(choice)}`));
        printTable(choice.items.slice(0, index === 0 ? SHOWN_OF_FIRST : SHOWN_OF_OTHERS), {
          date: (item) => item.published_at?.slice(0, 10),
          title: (item) => item.title,
          address: (item) => item.url,
        });
        console.log();
      }
      for (const note of result.notes) console.log(plain(note));
      console.log("Nothing is added yet. To follow one, run this with `add --choice N` in place of `preview`.");
    });
}
