import { toUtf8 } from "../feed/encoding.ts";
import { FeedError } from "../feed/index.ts";
import { guessLists, guessMapping } from "../feed/json-list/guess.ts";
import { listAt, NO_JSON_LIST } from "../feed/json-list/json-list.ts";
import { parseDocument } from "../feed/json-list/paths.ts";
import { choicesOf } from "../feed/page-list/lists.ts";
import { noList, withLinks } from "../feed/page-list/page-list.ts";
import type { Reader } from "../feed/reader.ts";
import type { Mapping } from "../feed/state-feed/mapping.ts";
import type { Page } from "./discovery.ts";

export interface WayToRead {
  reader: Reader | null;
  mapping: Mapping | null;
}

export const readerTypeOf = ({ bytes }: Page): Reader["type"] =>
  /^\s*[[{]/.test(Buffer.from(bytes.subarray(0, 1000)).toString()) ? "json" : "page";

/** Fills in what a reader leaves open, in each way that the document allows, the likeliest first. Throws `FeedError`. */
export function waysToRead(page: Page, reader: Reader, mapping: Mapping | null): WayToRead[] {
  if (reader.type === "json") {
    const document = parseDocument(toUtf8(page));
    const paths = reader.items === undefined ? guessLists(document) : [reader.items];
    if (paths.length === 0) throw new FeedError("not_a_feed", NO_JSON_LIST);
    return paths.map((items) => ({
      reader: { ...reader, items },
      mapping: { ...guessMapping(listAt(document, items)), ...mapping },
    }));
  }
  if (reader.items || reader.declared) return [{ reader, mapping: null }];
  return withLinks(page, (links) => {
    const choices = choicesOf(links);
    if (choices.length === 0) throw noList(links, reader);
    return choices.map((choice) => ({ reader: { ...reader, ...choice }, mapping: null }));
  });
}
