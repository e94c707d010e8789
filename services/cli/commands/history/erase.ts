import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import type { Erasure } from "../../../api/routes/history/erasure.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { counted } from "./replay-report.ts";

async function confirm(id: number): Promise<void> {
  const warning = `This deletes source ${id} with all of its items and alerts, and nothing can bring them back.`;
  if (!process.stdin.isTTY) throw new Error(`${warning} Add --yes to do it.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${warning} Erase it? [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error("Nothing was erased.");
}

export function defineErasing(sources: Command): void {
  withCommonOptions(sources.command("erase").description("Delete a source and everything that came from it, for good"))
    .argument("<id>", "the source's id; it may have been removed", wholeNumber)
    .option("-y, --yes", "do not ask first")
    .action(async (id: number, options: CommonOptions & { yes?: boolean }) => {
      const api = connectApi(options);
      if (!options.yes) await confirm(id);
      const erasure = await api.post<Wire<Erasure>>(`/sources/${id}/erase`);
      if (options.json) return printJson(erasure);
      console.log(`Erased source ${id} and its ${counted(erasure.items, "item")} from the database.\n`);
      printTable(erasure.topics, {
        topic: ({ topic }) => topic,
        "last copy leaves by": ({ gone_by }) => gone_by ?? "no limit that freshet can see",
      });
      console.log("\nBackups, exports and messages that were already sent keep their copies.");
    });
}
