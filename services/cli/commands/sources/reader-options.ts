import { type Command, Option } from "commander";
import { PAGE_FIELDS, type Reader } from "../../../domain/feed/reader.ts";
import { repeated } from "../../options.ts";

export interface ReaderOptions {
  page?: boolean;
  jsonList?: boolean;
  items?: string;
  select?: string[];
  /** False where `--no-reader` clears it. */
  reader?: boolean;
}

export function withReaderOptions(command: Command): Command {
  return command
    .option("--page", "read the list of articles on a page")
    .addOption(new Option("--json-list", "read a list in a JSON document").conflicts(["page", "select"]))
    .option("--items <where>", "which list: a CSS selector, or with --json-list a path")
    .option(
      "--select <field=selector>",
      `where a page's items hold a field (${PAGE_FIELDS.join(", ")}); may be repeated; FIELD= removes one`,
      repeated(String),
    );
}

function selectorsOf(pairs: string[] = []) {
  const fields = pairs.map((pair) => {
    const [, field, selector] = /^\s*(\w+)\s*=(.*)$/s.exec(pair) ?? [];
    if (!PAGE_FIELDS.some((known) => known === field)) {
      throw new Error(`Expected --select FIELD=SELECTOR, with one of ${PAGE_FIELDS.join(", ")}.`);
    }
    return [field, selector || undefined];
  });
  return Object.fromEntries(fields);
}

export const adjustsReader = ({ items, select }: ReaderOptions) => items !== undefined || select !== undefined;

/** Selectors change only their own part of the `present` reader. A type of list alone starts afresh. */
export function readerOf(options: ReaderOptions, present?: Reader | null): Reader | null | undefined {
  const { page, jsonList, items, select, reader } = options;
  if (reader === false) return null;
  const named = (page && "page") || (jsonList && "json") || undefined;
  if (!adjustsReader(options)) return named && { type: named };
  const type = named ?? present?.type;
  if (!type) throw new Error("Say what kind of list it is, with --page or --json-list.");
  if (type === "json") {
    if (select) throw new Error("A JSON list's fields are given with --map, and not with --select.");
    return { type, items };
  }
  const list = items === undefined ? {} : { items: items || undefined, declared: undefined };
  return { ...(present?.type === type && present), ...selectorsOf(select), ...list, type };
}
