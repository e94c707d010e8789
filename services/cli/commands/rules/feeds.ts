import type { Command } from "commander";
import type { FeedAddresses } from "../../../api/routes/rules/feeds.ts";
import { connectApi } from "../../api-client.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printFields, printJson } from "../../output.ts";
import { ruleIdOf } from "./options.ts";

export function defineFeeds(rules: Command): void {
  withCommonOptions(rules.command("feed").description("Publish a rule as a feed, and print its addresses"))
    .argument("<rule>", "the rule's name or id")
    .option("--revoke", "end its addresses; publishing it again gives new ones")
    .action(async (reference: string, options: CommonOptions & { revoke?: boolean }) => {
      const api = connectApi(options);
      const path = `/rules/${await ruleIdOf(api, reference)}/feed`;
      const feed = await (options.revoke ? api.delete<FeedAddresses>(path) : api.post<FeedAddresses>(path));
      if (options.json) printJson(feed);
      else if (options.revoke) console.log("The rule is no longer published.");
      else printFields({ Atom: feed.url, "JSON Feed": feed.json_url });
    });
}
