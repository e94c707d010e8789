import type { Claim } from "../../db/sources/polls.ts";
import { loadSitemapParts } from "../../db/sources/sitemap-parts.ts";
import type { GetOptions, HttpResponse } from "../../infra/http/client.ts";
import { peekBody } from "../../infra/http/content-encoding.ts";
import { sitemapKindOf } from "../domain/sources/discovery.ts";
import type { Context } from "../runtime/context.ts";
import { pageOfResponse } from "../runtime/sources/requests.ts";
import { readIndex } from "../runtime/sources/sitemap-index.ts";
import { type Fetched, failure } from "./fetched.ts";

/** A source that has been giving a feed is not looked into, since that would cost every poll. */
export function isSitemapIndex(claim: Claim, { headers, wire, encoding }: HttpResponse): boolean {
  const contentType = headers["content-type"] ?? null;
  const isKnown = claim.has_been_read && claim.format !== "sitemap" && !claim.reading_error;
  if (isKnown || claim.has_reader || /rss|atom|json/.test(contentType ?? "")) return false;
  return sitemapKindOf({ bytes: peekBody(wire, encoding), contentType }) === "sitemapindex";
}

/** The snapshot of an index is those of its parts that are new or changed. */
export async function pollIndex(
  { db, http }: Context,
  claim: Claim,
  response: HttpResponse,
  options: GetOptions,
): Promise<Fetched> {
  const past = await loadSitemapParts(db, claim.source_id);
  const answeredAt = past.isCaughtUp ? claim.answered_at : null;
  const { document, memory, fault } = await readIndex(
    http,
    claim.url,
    pageOfResponse(response),
    { memory: past.memory, answeredAt },
    options,
  );
  if (fault && !document) return failure(fault, response);
  // Its parts can change while it does not, so its validators are not kept.
  const headers = {
    ...response.headers,
    "content-type": document?.contentType ?? undefined,
    etag: undefined,
    "last-modified": undefined,
  };
  const { status, movedTo } = response;
  const wire = Buffer.from(document?.bytes ?? []);
  return {
    result: { outcome: document ? "changed" : "unchanged", status, headers, bodyHash: "index", movedTo },
    response: document ? { ...response, headers, wire, encoding: "identity", bytes: () => wire } : response,
    sitemapParts: memory,
  };
}
