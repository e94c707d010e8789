import type { Command } from "commander";
import { confirm } from "../../../../infra/local/confirm.ts";
import type { Erasure } from "../../../api/routes/sources/erasure.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";

async function askFirst(id: number): Promise<void> {
  const warning = `This deletes source ${id} with all of its items and alerts, and nothing can bring them back.`;
  if (!process.stdin.isTTY) throw new Error(`${warning} Add --yes to do it.`);
  if (!(await confirm(`${warning} Erase it?`))) throw new Error("Nothing was erased.");
}

export function defineErasing(sources: Command): void {
  withCommonOptions(sources.command("erase").description("Delete a source and everything that came from it, for good"))
    .argument("<id>", "the source's id; it may have been removed", wholeNumber)
    .option("-y, --yes", "do not ask first")
    .action(async (id: number, options: CommonOptions & { yes?: boolean }) => {
      const api = connectApi(options);
      if (!options.yes) await askFirst(id);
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
