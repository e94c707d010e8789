import { isMasked, MASKED_ADDRESS, withoutSecrets } from "../../../schemas/address-secrets.ts";
import { AddressError, addressKey, type BasicAuth, parseAddress } from "./address.ts";
import { cleanTags, cleanTitle } from "./labels.ts";
import type { Outline, OutlineSettings } from "./outline.ts";

/** One outline of a file, judged on the file alone. Whether a source already exists is the database's to say. */
export interface PlannedItem extends Omit<OutlineSettings, "refusal"> {
  status: "new" | "duplicate" | "invalid";
  /** For an invalid item, the text as the file has it, without its secrets. */
  url: string;
  key: string | null;
  title: string | null;
  tags: string[];
  basicAuth: BasicAuth | null;
  error: string | null;
}

/** Gives the reason why an address will not be fetched, if there is one. */
type Refusal = (url: string) => string | undefined;

function planItem(outline: Outline, refusalOf: Refusal): PlannedItem {
  // Exporters repeat the address where a feed has no title.
  const title = outline.title === outline.address ? null : cleanTitle(outline.title);
  const tags = cleanTags(outline.tags);
  try {
    if (outline.refusal) throw new AddressError(outline.refusal);
    const { url, basicAuth } = parseAddress(outline.address, { asGiven: Boolean(outline.reader) });
    const refusal = isMasked(url) ? MASKED_ADDRESS : refusalOf(url);
    if (refusal) throw new AddressError(refusal);
    const { reader, mapping, full_text, article_selector, exclude_selector, isPaused, note } = outline;
    return {
      status: "new",
      url,
      key: addressKey(url),
      title,
      tags,
      basicAuth,
      error: null,
      reader,
      mapping,
      full_text,
      article_selector,
      exclude_selector,
      isPaused,
      note,
    };
  } catch (error) {
    if (!(error instanceof AddressError)) throw error;
    const url = cleanTitle(withoutSecrets(outline.address).slice(0, 1000)) ?? "";
    return { status: "invalid", url, key: null, title, tags, basicAuth: null, error: error.message };
  }
}

/** Plans a file's outlines one at a time. A feed that is listed in several folders gets the tags of all of them. */
export function createImportPlanner(refusalOf: Refusal): (outline: Outline) => PlannedItem {
  const firstByKey = new Map<string, PlannedItem>();
  return (outline) => {
    const item = planItem(outline, refusalOf);
    if (item.key === null) return item;
    const first = firstByKey.get(item.key);
    if (!first) {
      firstByKey.set(item.key, item);
      return item;
    }
    first.tags = cleanTags([...first.tags, ...item.tags]);
    return { ...item, status: "duplicate" };
  };
}
