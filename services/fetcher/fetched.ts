import type { HttpResponse } from "../../infra/http/client.ts";
import type { PollResult } from "../domain/sources/poll.ts";
import type { IndexMemory } from "../domain/sources/sitemap-index.ts";

export interface Fetched {
  result: PollResult;
  response?: HttpResponse;
  /** For an index of sitemaps: what to remember once the response is published. */
  sitemapParts?: IndexMemory;
}

export function failure(error: string, response?: HttpResponse, retires = false): Fetched {
  const { status = null, headers = {} } = response ?? {};
  return { result: { outcome: "failed", status, headers, error, retires }, response };
}
