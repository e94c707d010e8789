import { type Command, Option } from "commander";
import type { FoundItem } from "../../../api/routes/items/shapes.ts";
import { ORDERS } from "../../../domain/search/candidates.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, rowCount, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { pointingAt, printItems, printWarnings } from "./results.ts";
import { type ScopeOptions, withScope } from "./scope.ts";

interface SearchOptions extends CommonOptions, ScopeOptions {
  since?: Date;
  until?: Date;
  wordForms?: boolean;
  order: string;
  limit: number;
}

export function define(command: Command): void {
  withScope(withCommonOptions(command))
    .argument("[query...]", `such as '"storm surge" OR flood* NOT title:drill'; without one, all items`)
    .option("--word-forms", "match plurals and inflections too")
    .option("--since <time>", "published at or after this time or age (2026-08-08, 2026-08-08T12:00:00Z, 2d)", moment)
    .option("--until <time>", "published before this time or age", moment)
    .addOption(new Option("--order <order>", "newest first, by this").choices(ORDERS).default("published"))
    .option("--limit <count>", "how many items at most", rowCount, 20)
    // `-beaver` is part of the query.
    .allowUnknownOption()
    .action(async (words: string[], options: SearchOptions) => {
      const unknown = words.find((word) => word.startsWith("--"));
      if (unknown) command.error(`error: unknown option '${unknown}'`);
      const { source: source_id, tag, kind, order, limit, wordForms: word_forms } = options;
      const [since, until] = [options.since?.toISOString(), options.until?.toISOString()];
      const q = words.join(" ");
      const [api, search] = [connectApi(options), { q, word_forms, source_id, tag, kind, since, until, order }];
      const items = await api.list<Wire<FoundItem>>("/items", search, limit).catch(pointingAt(q));
      if (items.length === 0 && (tag || /tag:/i.test(q))) {
        printWarnings((await api.get<{ warnings?: string[] }>("/items", search)).warnings ?? []);
      }
      if (options.json) printJson(items);
      else if (items.length === 0) console.log("No items.");
      else printItems(items);
    });
}
