import type { Command } from "commander";
import type { Backfill } from "../../../api/routes/articles/backfill.ts";
import { connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";

interface BackfillOptions extends CommonOptions {
  limit: number;
  since?: Date;
  retry?: boolean;
}

export function defineBackfill(sources: Command): void {
  withCommonOptions(sources.command("backfill"))
    .description("Read the pages of a source's older items, slowly and with no alerts")
    .argument("<id>", "the source's id", wholeNumber)
    .option("--limit <count>", "the most items to take, newest first", rowCount, 1000)
    .option("--since <time>", "only items dated since a time, or an age such as 30d", moment)
    .option("--retry", "also items whose page gave no article")
    .action(async (id: number, options: BackfillOptions) => {
      const { limit, since, retry, json } = options;
      const backfill = await connectApi(options).post<Backfill>(`/sources/${id}/backfill`, { limit, since, retry });
      const { queued, done_by } = backfill;
      if (json) return printJson(backfill);
      if (queued === 0) return console.log("There is no page left to queue.");
      console.log(`Queued ${counted(queued, "page")}, of which the last is due at ${done_by}.`);
      if (queued === limit) console.log("That is the limit. Run this again for more.");
    });
}
