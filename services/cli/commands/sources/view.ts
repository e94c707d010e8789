import { type Command, Option } from "commander";
import type { LoggedFetch } from "../../../../db/sources/fetch-log.ts";
import type { SourcePages } from "../../../api/routes/articles/shapes.ts";
import type { Source as ApiSource } from "../../../api/routes/sources/shapes.ts";
import { describeDuration, HEALTHS } from "../../../domain/sources/health.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";
import { printPages } from "./pages.ts";

export type Source = Wire<ApiSource>;

interface ListOptions extends CommonOptions {
  tag?: string;
  health?: string[];
  state?: string;
  limit?: number;
}

function relative(time: string | null): string | null {
  if (time === null) return null;
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (Math.abs(seconds) < 1) return "now";
  return seconds > 0 ? `in ${describeDuration(seconds)}` : `${describeDuration(-seconds)} ago`;
}

function printSources(sources: Source[]): void {
  const columns = {
    id: (source: Source) => source.id,
    source: (source: Source) => source.title ?? source.url,
    state: (source: Source) => (source.state === "paused" ? "paused" : (source.health ?? source.type)),
    items: (source: Source) => source.item_count,
    "a day": (source: Source) => source.avg_items_per_day,
    newest: (source: Source) => relative(source.newest_item_at),
    ms: (source: Source) => source.avg_response_ms,
    "next check": (source: Source) => relative(source.next_check_at),
    "last error": (source: Source) => source.last_error,
  };
  printTable(sources, columns, "No sources. `freshet sources add ADDRESS` adds one.");
}

export function defineViewing(command: Command): void {
  withCommonOptions(
    command.command("list", { isDefault: true }).alias("ls").description("List sources and their health"),
  )
    .argument("[text]", "part of the title or the address")
    .option("--tag <tag>", "only those with this tag")
    .addOption(new Option("--health <health...>", "only those in this health").choices(HEALTHS))
    .addOption(new Option("--state <state>", "only those in this state").choices(["active", "paused"]))
    .option("--limit <count>", "at most this many", rowCount)
    .action(async (q: string | undefined, options: ListOptions) => {
      const { tag, health, state, limit } = options;
      const sources = await connectApi(options).list<Source>("/sources", { q, tag, health, state }, limit);
      if (options.json) printJson(sources);
      else if (sources.length === 0 && (tag || health || state)) console.log("No source matches.");
      else if (sources.length === 0 && q) console.log(plain(`No source has "${q}" in its title or address.`));
      else printSources(sources);
    });

  withCommonOptions(command.command("show").description("Show a source"))
    .argument("<id>", "the source's id", wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      const api = connectApi(options);
      const source = await api.get<Source>(`/sources/${id}`);
      const pages = await api.get<SourcePages>(`/sources/${id}/pages`);
      if (options.json) return printJson({ ...source, pages });
      printFields(source);
      printPages(source, pages);
    });

  withCommonOptions(command.command("log").description("Show a source's last polls"))
    .argument("<id>", "the source's id", wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      const fetches = await connectApi(options).list<Wire<LoggedFetch>>(`/sources/${id}/fetches`);
      if (options.json) return printJson(fetches);
      printTable(fetches, {
        at: (fetch) => fetch.fetched_at,
        outcome: (fetch) => fetch.outcome,
        status: (fetch) => fetch.status,
        ms: (fetch) => fetch.response_ms,
        bytes: (fetch) => fetch.bytes,
        error: (fetch) => fetch.error,
      });
    });
}
