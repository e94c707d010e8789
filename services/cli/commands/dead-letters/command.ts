import { type Command, Option } from "commander";
import type { DeadLetter } from "../../../../db/dead-letters/list.ts";
import { LETTER_STAGES } from "../../../../schemas/stages.ts";
import type { LetterWithPayload, RetryReport } from "../../../api/routes/dead-letters/routes.ts";
import { type ApiClient, connectApi, type Wire } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, repeated, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";
import { channelFilter } from "../channels/reference.ts";

interface FilterOptions extends CommonOptions {
  stage?: string;
  source?: number;
  channel?: string;
  all?: boolean;
}

const IDS_PER_REQUEST = 200;

function withFilters(command: Command): Command {
  return withCommonOptions(command)
    .addOption(new Option("--stage <stage>", "this stage's letters").choices(LETTER_STAGES))
    .option("--source <id>", "this source's letters", wholeNumber)
    .option("--channel <channel>", "this channel's letters, by name or id");
}

function withSelection(command: Command): Command {
  return withFilters(command)
    .option("--all", "every letter")
    .argument("[id...]", "letters' ids", repeated(wholeNumber));
}

async function findLetters(api: ApiClient, { stage, source, channel }: FilterOptions, most?: number) {
  const query = { stage, source_id: source, channel_id: await channelFilter(api, channel) };
  return api.list<Wire<DeadLetter>>("/dead-letters", query, most);
}

/** Posts the chosen letters' ids to `path`, oldest first, and gives each request's answer. */
async function applyTo<Answer>(path: string, given: number[], options: FilterOptions): Promise<Answer[]> {
  const isFiltered = Boolean(options.all || options.stage || options.source || options.channel);
  if (isFiltered === given.length > 0) throw new Error("Give either ids, or --all, --stage, --source or --channel.");
  const api = connectApi(options);
  const ids = isFiltered ? (await findLetters(api, options)).map(({ id }) => id).reverse() : given;
  const answers: Answer[] = [];
  for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
    answers.push(await api.post<Answer>(path, { ids: ids.slice(start, start + IDS_PER_REQUEST) }));
  }
  return answers;
}

const letters = (count: number) => counted(count, "dead letter");

async function list(options: FilterOptions & { limit: number }): Promise<void> {
  const found = await findLetters(connectApi(options), options, options.limit);
  if (options.json) return printJson(found);
  printTable(found, {
    id: (letter) => letter.id,
    stage: (letter) => letter.stage,
    source: (letter) => letter.source_id,
    record: ({ delivery_id, topic, partition, offset }) =>
      delivery_id ? `delivery ${delivery_id}` : topic && `${topic} ${partition}:${offset}`,
    count: (letter) => letter.count,
    failed: (letter) => letter.failed_at,
    error: (letter) => letter.error,
  });
}

async function show(id: number, options: CommonOptions): Promise<void> {
  const letter = await connectApi(options).get<Wire<LetterWithPayload>>(`/dead-letters/${id}`);
  if (options.json) return printJson(letter);
  const { payload, payload_encoding, decoded, ...fields } = letter;
  printFields(fields);
  if (payload === null) return;
  console.log(
    `\nPayload (${decoded ? "decoded" : payload_encoding}):\n${plain(decoded ? JSON.stringify(decoded) : payload)}`,
  );
}

async function retry(ids: number[], options: FilterOptions): Promise<void> {
  const reports = await applyTo<RetryReport>("/dead-letters/retry", ids, options);
  const retried = reports.reduce((total, report) => total + report.retried, 0);
  const refused = reports.flatMap((report) => report.refused);
  if (refused.length > 0) process.exitCode = 1;
  if (options.json) return printJson({ retried, refused });
  console.log(`Retried ${letters(retried)}.`);
  for (const { id, reason } of refused) console.error(plain(`Letter ${id} was not retried. ${reason}`));
}

async function drop(ids: number[], options: FilterOptions): Promise<void> {
  const reports = await applyTo<{ dropped: number }>("/dead-letters/drop", ids, options);
  const dropped = reports.reduce((total, report) => total + report.dropped, 0);
  if (options.json) printJson({ dropped });
  else console.log(`Dropped ${letters(dropped)}.`);
  if (dropped < new Set(ids).size) throw new Error("Not every id was that of a dead letter.");
}

export function define(command: Command): void {
  withFilters(command.command("list", { isDefault: true }).description("List dead letters, newest first"))
    .option("--limit <count>", "the most to list", rowCount, 50)
    .action(list);
  withCommonOptions(command.command("show").description("Show a dead letter and its payload"))
    .argument("<id>", "the letter's id", wholeNumber)
    .action(show);
  withSelection(command.command("retry").description("Hand letters back to their stages")).action(retry);
  withSelection(command.command("drop").description("Forget letters")).action(drop);
}
