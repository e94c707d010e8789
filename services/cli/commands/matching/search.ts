import { type Command, Option } from "commander";
import type { FoundItem } from "../../../api/routes/matching/shapes.ts";
import { ORDERS } from "../../../domain/search/candidates.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { pointingAt, printItems, rowCount, type ScopeOptions, withScope } from "./items.ts";

interface SearchOptions extends CommonOptions, ScopeOptions {
  since?: string;
  until?: string;
  order: string;
  limit: number;
}

export function define(command: Command): void {
  withScope(withCommonOptions(command))
    .argument("[query...]", `such as '"storm surge" OR flood* NOT title:drill'; without one, all items`)
    .option("--since <time>", "published at or after this date or time (2026-08-08, 2026-08-08T12:00:00Z)")
    .option("--until <time>", "published before this date or time")
    .addOption(new Option("--order <order>", "newest first, by this").choices(ORDERS).default("published"))
    .option("--limit <count>", "how many items at most", rowCount, 20)
    .action(async (words: string[], options: SearchOptions) => {
      const { source: source_id, tag, kind, since, until, order, limit } = options;
      const q = words.join(" ");
      const items = await connectApi(options)
        .list<Wire<FoundItem>>("/items", { q, source_id, tag, kind, since, until, order }, limit)
        .catch(pointingAt(q));
      if (options.json) printJson(items);
      else if (items.length === 0) console.log("No items.");
      else printItems(items);
    });
}
