import type { Command } from "commander";
import type { Erasure } from "../api/routes/erasure/routes.ts";
import { connectApi, type Wire } from "./api-client.ts";
import { askFirst } from "./ask-first.ts";
import { counted } from "./counted.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "./options.ts";
import { printJson, printTable } from "./output.ts";

interface Erasable {
  what: "source" | "item";
  description: string;
  /** The argument's help. */
  id: string;
  /** What goes with it. */
  belongings: string;
}

export function defineErasing(parent: Command, erasable: Erasable): void {
  const { what, belongings } = erasable;
  withCommonOptions(parent.command("erase").description(erasable.description))
    .argument("<id>", erasable.id, wholeNumber)
    .option("-y, --yes", "do not ask first")
    .action(async (id: number, options: CommonOptions & { yes?: boolean }) => {
      const api = connectApi(options);
      const warning = `This deletes ${what} ${id} with all of its ${belongings}, and nothing can bring them back.`;
      if (!options.yes) await askFirst(warning);
      const erasure = await api.post<Wire<Erasure>>(`/${what}s/${id}/erase`);
      if (options.json) return printJson(erasure);
      const items = what === "source" ? ` and its ${counted(erasure.items, "item")}` : "";
      console.log(`Erased ${what} ${id}${items} from the database.\n`);
      printTable(erasure.topics, {
        topic: ({ topic }) => topic,
        "last copy leaves by": ({ gone_by }) => gone_by ?? "no limit that freshet can see",
      });
      console.log("\nBackups, files that were exported and messages that were sent keep their copies.");
    });
}
