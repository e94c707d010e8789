import { type Command, InvalidArgumentError, Option } from "commander";
import { IDENTITIES, KINDS } from "../../../../schemas/item.ts";
import type { Reader } from "../../../domain/feed/reader.ts";
import { type CommonOptions, repeated, withCommonOptions } from "../../options.ts";
import { type ReaderOptions, readerOf, withReaderOptions } from "./reader-options.ts";

export interface SourceOptions extends CommonOptions, ReaderOptions {
  title?: string;
  /** False where a `--no-` option clears the setting. */
  tag?: string[] | false;
  interval?: number | "auto";
  retention?: number | "auto";
  kind?: string;
  identity?: string;
  encoding?: string;
  auth?: string | false;
  header?: string[] | false;
  map?: string[] | false;
  discover?: boolean;
  fullText?: boolean;
  articleSelector?: string | false;
  excludeSelector?: string | false;
}

const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

function interval(text: string): number | "auto" {
  if (text.toLowerCase() === "auto") return "auto";
  const [, count, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(?:(s|m|h|d)(?:ecs?|econds?|ins?|inutes?|rs?|ours?|ays?)?)?$/.exec(text.toLowerCase()) ?? [];
  if (!count) throw new InvalidArgumentError("Expected a time such as 30s, 15m, 2h or 1d, or auto.");
  return Math.round(Number(count) * (SECONDS_IN[unit] ?? 1));
}

const DAYS_IN: Record<string, number> = { "": 1, d: 1, w: 7, y: 365 };

function retention(text: string): number | "auto" {
  const word = text.toLowerCase().replaceAll(" ", "");
  if (word === "auto") return "auto";
  if (word === "forever") return 0;
  const [, count, unit = ""] = /^([1-9]\d*)(?:(d|w|y)(?:ays?|eeks?|ears?)?)?$/.exec(word) ?? [];
  if (!count) throw new InvalidArgumentError("Expected an age such as 90d, 6w or 2y, or forever, or auto.");
  return Number(count) * (DAYS_IN[unit] ?? 1);
}

/** The options that decide what is read from an address. */
export function withReadingOptions(command: Command): Command {
  return withReaderOptions(command)
    .option(
      "--map <field=path>",
      "where the items of a JSON list or a snapshot feed hold a field; may be repeated",
      repeated(String),
    )
    .option("--auth <user:password>", "basic authentication, stored encrypted")
    .option("--header <name: value>", "a request header, stored encrypted; may be repeated", repeated(String));
}

export function withSelectorOptions(command: Command): Command {
  return command
    .option("--article-selector <css>", "the elements of a page that hold its article")
    .option("--exclude-selector <css>", "the elements of a page to leave out of its article");
}

export const withSelectorClearing = (command: Command): Command =>
  command
    .option("--no-article-selector", "look for the article, whatever selector it has")
    .option("--no-exclude-selector", "leave out only what freshet would");

export function withSourceOptions(command: Command): Command {
  return withSelectorOptions(withReadingOptions(withCommonOptions(command)))
    .option("--title <text>", "a title in place of the feed's own")
    .option("--tag <tag>", "a tag; may be repeated", repeated(String))
    .option("--interval <time>", "a fixed time between polls, such as 15m, or auto", interval)
    .option("--retention <age>", "delete items this long after their last change: 90d, forever, or auto", retention)
    .addOption(new Option("--kind <kind>", "the kind of every item").choices([...KINDS, "auto"]))
    .addOption(new Option("--identity <field>", "what tells its entries apart").choices([...IDENTITIES, "auto"]))
    .option("--encoding <name>", "read it in this character encoding whatever it declares, or auto")
    .option("--full-text", "read the page of each new item, for its whole article")
    .option("--no-discover", "take the address as it is, without looking for its feed");
}

/** Commander would repeat a rejected value in its message, and these values are secrets. */
function pairOf(text: string, separator: string, usage: string): [string, string] {
  const at = text.indexOf(separator);
  if (at < 0) throw new Error(`Expected ${usage}`);
  return [text.slice(0, at), text.slice(at + 1)];
}

function basicAuthOf(text: string) {
  const [username, password] = pairOf(text, ":", "--auth USER:PASSWORD");
  return { username, password };
}

function recordOf(pairs: string[] | false | undefined, separator: string, usage: string) {
  if (pairs === false) return null;
  return pairs && Object.fromEntries(pairs.map((pair) => pairOf(pair, separator, usage).map((part) => part.trim())));
}

const unlessAuto = <Value>(value: Value | "auto") => (value === "auto" ? null : value);

const unlessCleared = (value: string | false | undefined) => (value === false ? null : value);

/** The request body for the options that were given. */
export function changesOf(options: SourceOptions, presentReader?: Reader | null) {
  const { title, tag, interval, retention, kind, identity, encoding, auth, header, map, discover } = options;
  return {
    title,
    tags: tag === false ? [] : tag,
    interval_seconds: unlessAuto(interval),
    retention_days: unlessAuto(retention),
    kind: unlessAuto(kind),
    identity: unlessAuto(identity),
    encoding: unlessAuto(encoding),
    basic_auth: auth === false ? null : auth && basicAuthOf(auth),
    headers: recordOf(header, ":", '--header "NAME: VALUE"'),
    mapping: recordOf(map, "=", "--map FIELD=PATH"),
    reader: readerOf(options, presentReader),
    full_text: options.fullText,
    article_selector: unlessCleared(options.articleSelector),
    exclude_selector: unlessCleared(options.excludeSelector),
    discover: discover === false ? false : undefined,
  };
}
