import type { Command } from "commander";
import type { Revision } from "../../../api/routes/items/revisions.ts";
import { type ApiClient, connectApi, type Wire } from "../../api-client.ts";
import { defineErasing } from "../../erasing.ts";
import { type CommonOptions, type DataOptions, wholeNumber, withCommonOptions, withData } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain, plainLines } from "../../plain.ts";
import { writeOut } from "../../stdout.ts";
import { fieldLines } from "./field-lines.ts";

const revisionsOf = (api: ApiClient, id: number, most?: number) =>
  api.list<Wire<Revision>>(`/items/${id}/revisions`, {}, most);

function revisionLines({ revision, change, origin, replay_id, committed_at, snapshot, item, fields }: Wire<Revision>) {
  const cause = replay_id === null ? origin : `replay ${replay_id}`;
  const place = snapshot ? `, snapshot at offset ${snapshot.offset} of partition ${snapshot.partition}` : "";
  const content = item && fields.length === 0 ? [`  ${plain(item.title ?? item.url ?? item.external_id)}`] : [];
  return [`Revision ${revision}: ${change} ${committed_at} (${cause}${place})`, ...content, ...fieldLines(fields)];
}

export function define(command: Command): void {
  withCommonOptions(command.command("revisions").alias("history").description("Show an item's revisions, oldest first"))
    .argument("<id>", "the item's id", wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      const revisions = (await revisionsOf(connectApi(options), id)).reverse();
      if (options.json) printJson(revisions);
      else console.log(revisions.flatMap(revisionLines).join("\n"));
    });

  withData(command.command("snapshot").description("Print the document that an item came from, byte for byte"))
    .argument("<id>", "the item's id", wholeNumber)
    .option("--revision <number>", "an earlier revision's document", wholeNumber)
    .action(async (id: number, options: DataOptions & { revision?: number }) => {
      const api = connectApi(options);
      const revision = options.revision ?? (await revisionsOf(api, id, 1))[0]?.revision;
      const response = await api.send(`/items/${id}/revisions/${revision}/snapshot`, {});
      // A terminal would obey the escape sequences in a stranger's bytes.
      if (process.stdout.isTTY) console.log(plainLines(await response.text()));
      else await writeOut(new Uint8Array(await response.arrayBuffer()));
    });

  defineErasing(command, {
    what: "item",
    description: "Delete an item with its revisions and alerts, for good",
    id: "the item's id; it may have been withdrawn",
    belongings: "revisions and alerts",
  });
}
