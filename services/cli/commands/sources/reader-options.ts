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
      `where a page's items hold a field (${PAGE_FIELDS.join(", ")}); may be repeated`,
      repeated(String),
    );
}

export function readerOf({ page, jsonList, items, select, reader }: ReaderOptions): Reader | null | undefined {
  if (reader === false) return null;
  if (jsonList) return { type: "json", items };
  if (!page && (items !== undefined || select))
    throw new Error("Say what kind of list it is, with --page or --json-list.");
  const fields = select?.map((pair) => {
    const [, field, selector] = /^\s*(\w+)\s*=(.+)$/s.exec(pair) ?? [];
    if (!PAGE_FIELDS.some((known) => known === field)) {
      throw new Error(`Expected --select FIELD=SELECTOR, with one of ${PAGE_FIELDS.join(", ")}.`);
    }
    return [field, selector];
  });
  return page ? { ...Object.fromEntries(fields ?? []), type: "page", items } : undefined;
}
