import { type Command, InvalidArgumentError, Option } from "commander";
import type { Bus } from "../../../../infra/kafka/bus.ts";
import { type IncomingRecord, TOPIC_NAMES, type Topic } from "../../../../schemas/topics.ts";
import { Document } from "../../../domain/query/document.ts";
import { tagsNamedIn } from "../../../domain/query/facts.ts";
import { matches } from "../../../domain/query/match.ts";
import { parseQuery } from "../../../domain/query/parse.ts";
import { moment } from "../../moment.ts";
import { type DataOptions, repeated, wholeNumber, withData } from "../../options.ts";
import { writeOut } from "../../stdout.ts";
import { withBus } from "../../wiring/bus.ts";
import { merged, type Positions, readFrom } from "./follow.ts";
import { asJson, asRow, HEADING, type Line, lineOf } from "./lines.ts";

interface TailOptions extends DataOptions {
  last: number;
  fromBeginning?: boolean;
  since?: Date;
  offset?: { partition: number | undefined; offset: number }[];
  source?: number[];
  query?: string;
  limit?: number;
  follow: boolean;
  json?: boolean;
}

/** The line of a record that passes the filters. */
type Select = (record: IncomingRecord) => Promise<Line | undefined>;

// How far back in a partition the last matches are looked for.
const DEEPEST_LOOK = 100_000;
const TOPICS_WITH_ITEMS: Topic[] = ["items", "changes", "alerts"];

function topicNamed(text: string): Topic {
  const topic = TOPIC_NAMES.find((name) => text.toLowerCase().endsWith(name));
  if (!topic) throw new InvalidArgumentError(`Expected one of ${TOPIC_NAMES.join(", ")}.`);
  return topic;
}

function position(text: string) {
  const [, partition, offset] = /^(?:(\d{1,4}):)?(\d{1,15})$/.exec(text) ?? [];
  if (!offset) throw new InvalidArgumentError("Expected an offset, or a partition and an offset such as 2:1500.");
  return { partition: partition === undefined ? undefined : Number(partition), offset: Number(offset) };
}

function filterOf(topic: Topic, { source, query: text }: TailOptions): (line: Line) => boolean {
  const query = text === undefined ? undefined : parseQuery(text);
  if (query && tagsNamedIn(query).length > 0)
    throw new Error("A record has no tags, so tag: cannot work here. Use --source.");
  if (query && !TOPICS_WITH_ITEMS.includes(topic)) {
    throw new Error("--query reads items, so it works on the topics items, changes and alerts.");
  }
  return ({ sourceId, entry }) => {
    if (source && !source.includes(sourceId ?? 0)) return false;
    return !query || Boolean(entry && matches(query, new Document(entry)));
  };
}

/** Where the last `count` matching records begin. The look goes further back for as long as there are too few. */
async function lastPositions(bus: Bus, topic: Topic, count: number, select: Select): Promise<Positions> {
  const whole = await bus.admin.ranges(topic);
  for (let depth = count; ; depth *= 10) {
    const ranges = whole.map((range) => ({ ...range, from: Math.max(range.from, range.to - depth) }));
    const found: [partition: number, offset: number][] = [];
    for await (const record of merged(bus, topic, ranges)) {
      if (await select(record)) found.push([record.partition, record.offset]);
    }
    if (found.length >= count || depth >= DEEPEST_LOOK || whole.every(({ from, to }) => to - from <= depth)) {
      const ends = whole.map(({ partition, to }) => [partition, to] as const);
      return new Map([...ends, ...found.reverse().slice(0, count)]);
    }
  }
}

async function startOf(bus: Bus, topic: Topic, options: TailOptions, select: Select): Promise<Positions> {
  if (options.fromBeginning) return new Map();
  if (options.since) return bus.admin.offsetsAt(topic, new Date(Math.max(options.since.getTime(), 0)));
  if (!options.offset) return lastPositions(bus, topic, options.last, select);
  const partitions = (await bus.admin.ranges(topic)).map(({ partition }) => partition);
  // A partition that is not named is not read.
  const positions: Positions = new Map(partitions.map((partition) => [partition, Number.POSITIVE_INFINITY]));
  for (const { partition, offset } of options.offset) {
    if (partition !== undefined && !positions.has(partition)) {
      throw new Error(`${bus.topicName(topic)} has partitions 0 to ${partitions.length - 1}.`);
    }
    for (const each of partition === undefined ? partitions : [partition]) positions.set(each, offset);
  }
  return positions;
}

async function tail(topic: Topic, options: TailOptions): Promise<void> {
  const isWanted = filterOf(topic, options);
  await withBus(options, async (bus, log) => {
    const select: Select = async (record) => {
      const line = await lineOf(bus.codec, topic, record);
      return isWanted(line) ? line : undefined;
    };
    const positions = await startOf(bus, topic, options, select);
    let left = options.limit ?? Number.POSITIVE_INFINITY;
    if (!options.json) await writeOut(HEADING);
    if (left === 0) return;
    await readFrom(bus, topic, positions, { follow: options.follow, log }, async (record) => {
      const line = await select(record);
      if (line) await writeOut(options.json ? asJson(line) : asRow(line));
      return !line || --left > 0;
    });
  });
}

export function define(command: Command): void {
  const starts = ["last", "fromBeginning", "since", "offset"];
  const start = (option: Option) => option.conflicts(starts.filter((name) => name !== option.attributeName()));
  withData(command)
    .argument("<topic>", TOPIC_NAMES.join(", "), topicNamed)
    .addOption(
      start(new Option("-n, --last <count>", "begin with the last so many").argParser(wholeNumber).default(10)),
    )
    .addOption(start(new Option("--from-beginning", "begin with the oldest record")))
    .addOption(
      start(
        new Option("--since <time>", "begin at a time (UTC unless it says) or an age such as 15m").argParser(moment),
      ),
    )
    .addOption(
      start(
        new Option("--offset <[partition:]offset>", "begin at an offset; repeatable").argParser(repeated(position)),
      ),
    )
    .option("--source <id>", "only this source's records; repeatable", repeated(wholeNumber))
    .option("-q, --query <query>", "only items that match, written as in a rule")
    .option("--limit <count>", "stop after so many", wholeNumber)
    .option("--no-follow", "stop at the end of the topic")
    .option("--json", "print NDJSON, with every field")
    .action(tail);
}
