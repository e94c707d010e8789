import type { Command } from "commander";
import type { Notice } from "../../../../db/notices/list.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain } from "../../plain.ts";

export function define(command: Command): void {
  withCommonOptions(command.command("list", { isDefault: true }).description("List notices, newest first"))
    .option("--source <id>", "only those about this source", wholeNumber)
    .option("--limit <count>", "the most to list", rowCount, 50)
    .action(async (options: CommonOptions & { source?: number; limit: number }) => {
      const notices = await connectApi(options).list<Wire<Notice>>(
        "/notices",
        { source_id: options.source },
        options.limit,
      );
      if (options.json) return printJson(notices);
      if (notices.length === 0) console.log("None.");
      // A table would cut the messages short.
      for (const { created_at, source_id, source_title, message } of notices) {
        const about = source_id === null ? "" : `Source ${source_id}${source_title ? ` (${source_title})` : ""}: `;
        console.log(plain(`${created_at}  ${about}${message}`));
      }
    });
}
