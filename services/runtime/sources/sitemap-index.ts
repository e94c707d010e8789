import { hash } from "node:crypto";
import { type GetOptions, type HttpClient, HttpError, type HttpResponse } from "../../../infra/http/client.ts";
import { toUtf8 } from "../../domain/feed/encoding.ts";
import { FeedError } from "../../domain/feed/index.ts";
import { isWhole } from "../../domain/feed/sitemap/elements.ts";
import { joinParts, type Part } from "../../domain/feed/sitemap/sitemap.ts";
import { type Page, sitemapKindOf } from "../../domain/sources/discovery.ts";
import { validatorHeaders } from "../../domain/sources/poll.ts";
import {
  type IndexMemory,
  type ListedPart,
  newestFirst,
  PARTS_PER_POLL,
  partsOfIndex,
  partsToRead,
  recallParts,
} from "../../domain/sources/sitemap-index.ts";
import { describeResponse, getFor, hasDocument, pageOfResponse } from "./requests.ts";

/** After this much, the other parts wait for the next poll. With one more of 50 MB, it is within a document's limit. */
const ENOUGH_BYTES = 12 * 1024 * 1024;
const MOST_NESTED = 3;

export interface IndexPast {
  memory: IndexMemory | null;
  /** When the source last answered; null if all that it has is backlog. */
  answeredAt: number | null;
}

export interface IndexReading {
  /** The parts that are new or changed, as one sitemap; null if there are none. */
  document: Page | null;
  memory: IndexMemory;
  /** Set if no part could be read. One that fails is asked for again at the next poll. */
  fault?: string;
}

function sitemapIn(response: HttpResponse) {
  if (!hasDocument(response)) throw new FeedError("not_a_feed", describeResponse(response));
  const page = pageOfResponse(response);
  const [kind, bytes] = [sitemapKindOf(page), toUtf8(page)];
  if (!kind) throw new FeedError("not_a_feed", "it is no sitemap");
  if (!isWhole(bytes.toString("latin1"), kind)) throw new FeedError("malformed", "it is cut off");
  return { kind, bytes };
}

/** Reads what is new in an index of sitemaps that was asked for at `askedUrl`. */
export async function readIndex(
  http: HttpClient,
  askedUrl: string,
  index: Page,
  past: IndexPast,
  options: GetOptions,
): Promise<IndexReading> {
  const now = Date.now();
  const parts: Part[] = [];
  const memory: IndexMemory = {};
  let [requests, failures, nested, bytes] = [0, 0, 0, 0];
  let fault: string | undefined;

  async function readPart({ url, modified }: ListedPart): Promise<void> {
    const before = memory[url];
    const response = await getFor(http, askedUrl, url, { ...options, headers: validatorHeaders(before) });
    // Indexes go on listing parts that are gone, which must not make every quiet poll a failure.
    if (past.memory && [304, 404, 410].includes(response.status)) {
      memory[url] = { ...before, modified };
      return;
    }
    const sitemap = sitemapIn(response);
    if (sitemap.kind === "sitemapindex") {
      // The protocol forbids an index of indexes, but large sites have them. It is not remembered, so it is always read.
      if (++nested <= MOST_NESTED) await readParts(sitemap.bytes, response.url, before?.passedOver);
      delete memory[url];
      return;
    }
    const digest = hash("sha256", sitemap.bytes, "base64url").slice(0, 22);
    const { etag, "last-modified": last_modified } = response.headers;
    memory[url] = { modified, hash: digest, etag, last_modified };
    if (digest === before?.hash) return;
    parts.push({ bytes: sitemap.bytes, since: before?.passedOver });
    bytes += sitemap.bytes.length;
  }

  async function readParts(xml: Buffer, base: string, passedOver?: string): Promise<void> {
    const ranked = newestFirst(partsOfIndex(xml, base));
    const recalled = recallParts(ranked, past.memory, passedOver ? Date.parse(passedOver) : past.answeredAt, now);
    Object.assign(memory, recalled);
    for (const part of past.memory ? partsToRead(ranked, recalled, now) : ranked) {
      if (bytes > ENOUGH_BYTES || ++requests > PARTS_PER_POLL) return;
      await readPart(part).catch((error) => {
        if (!(error instanceof FeedError || (error instanceof HttpError && error.code !== "aborted"))) throw error;
        failures++;
        fault ??= `The index's sitemap ${part.url.replace(/\?.*/, "")} could not be read: ${error.message}`;
      });
    }
  }

  await readParts(toUtf8(index), index.url);
  if (requests === 0 && !past.memory) fault = "The index lists no sitemap";
  else if (failures < Math.min(requests, PARTS_PER_POLL) - nested) fault = undefined;
  const contentType = "application/xml; charset=utf-8";
  return {
    document: parts.length > 0 ? { url: index.url, contentType, bytes: joinParts(parts) } : null,
    memory,
    fault,
  };
}

/** The document itself, unless it is an index: then what a first poll would read of it. */
export async function newestPartsOrSelf(
  http: HttpClient,
  askedUrl: string,
  page: Page,
  options: GetOptions,
): Promise<Page> {
  if (sitemapKindOf(page) !== "sitemapindex") return page;
  const { document, fault } = await readIndex(http, askedUrl, page, { memory: null, answeredAt: null }, options);
  if (!document) throw new FeedError("not_a_feed", fault ?? "The index lists no sitemap");
  return document;
}
