import type { Command } from "commander";
import type { TagUse } from "../../../domain/tags/tags.ts";
import { connectApi } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";

const COLUMNS = {
  tag: (tag: TagUse) => tag.name,
  sources: (tag: TagUse) => tag.sources,
  rules: (tag: TagUse) => tag.rules,
};

export function define(command: Command): void {
  withCommonOptions(command.command("list", { isDefault: true }).description("List the tags that are in use")).action(
    async (options: CommonOptions) => {
      const tags = await connectApi(options).list<TagUse>("/tags");
      if (options.json) printJson(tags);
      else printTable(tags, COLUMNS, "No tags. `freshet sources edit ID --add-tag TAG` makes one.");
    },
  );

  withCommonOptions(command.command("rename").description("Rename a tag on every source and rule"))
    .argument("<tag>", "its name now")
    .argument("<name>", "its new name")
    .option("--merge", "join it to a tag that has that name already")
    .action(async (from: string, to: string, { merge, ...options }: CommonOptions & { merge?: boolean }) => {
      const tag = await connectApi(options).post<TagUse>("/tags/rename", { from, to, merge });
      if (options.json) return printJson(tag);
      const users = `${counted(tag.sources, "source")} and ${counted(tag.rules, "rule")}`;
      console.log(plain(`Renamed "${from}" to "${tag.name}" on ${users}.`));
    });
}
