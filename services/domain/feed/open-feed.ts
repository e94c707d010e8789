import type { Identity, Kind } from "../../../schemas/item.ts";
import { type SplitDocument, splitAsUtf8, splitFeed } from "./detect.ts";
import { decodeFingerprints, type Fingerprints } from "./fingerprints.ts";
import type { FeedDocument } from "./format.ts";
import { readJsonList } from "./json-list/json-list.ts";
import { checkDocumentSize } from "./limits.ts";
import { readListing } from "./page-list/page-list.ts";
import type { Reader, Recollection } from "./reader.ts";
import { withoutSecrets } from "./without-secrets.ts";

export interface ReadOptions {
  sourceId: number;
  /** Overrides the kind that the document implies. */
  kind?: Kind | null;
  /** What tells the entries apart, in place of what freshet would notice. */
  identity?: Identity | null;
  /** Overrides the header and the declaration. */
  encoding?: string | null;
  /** For a document that is no feed or sitemap: how to find its list. */
  reader?: Reader | null;
  /** For a state feed or a JSON list: where in an item each field is. */
  mapping?: unknown;
  /** When it was fetched, in milliseconds, which shows a date to lie in the future. */
  fetchedAt?: number;
  /** Gives unchanged entries too, using the known fingerprints only to keep ids steady and to find withdrawals. */
  all?: boolean;
}

function recollectionOf({ memo, entries }: Fingerprints): Recollection {
  let ids: Set<string> | undefined;
  return { memo, ids: () => (ids ??= new Set(entries.map(({ claimed }) => claimed))) };
}

function splitDocument(document: FeedDocument, { reader, mapping }: ReadOptions, past: Recollection): SplitDocument {
  if (!reader) return splitFeed(document, mapping);
  if (reader.type === "json") return splitAsUtf8(document, (utf8) => readJsonList(utf8, reader, mapping ?? {}, past));
  checkDocumentSize(document.bytes);
  return { ...readListing(document, reader, past), invalidUtf8: false };
}

/** Finds a document's entries in the way that its source's settings and earlier readings say. Throws `FeedError`. */
export function openFeed(given: FeedDocument, options: ReadOptions, known?: Uint8Array | null) {
  const { identity = null, encoding } = options;
  const contentType = encoding ? `text/plain; charset=${encoding}` : given.contentType;
  const document = withoutSecrets({ ...given, contentType });
  const before = decodeFingerprints(known);
  const feed = splitDocument(document, options, recollectionOf(before));
  // A complete feed says exactly what there is, so its word is taken.
  const trustsIds = feed.info.complete || identity === "id" || (identity === null && feed.hasSureIds === true);
  return { document, before, feed, trustsIds };
}
