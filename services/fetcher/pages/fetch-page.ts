import type { PageClaim } from "../../../db/articles/queue.ts";
import { openAddress } from "../../../db/sources/sealed-address.ts";
import { HttpError, type HttpResponse, type RequestGate } from "../../../infra/http/client.ts";
import { SecretError } from "../../../infra/runtime/secrets.ts";
import type { PageRecord } from "../../../schemas/records.ts";
import {
  GONE_HOME,
  isFileType,
  leadsHome,
  NOT_A_PAGE,
  namesFile,
  type PageFailure,
  RETRYING,
  reasonOfRefusal,
} from "../../domain/articles/visits.ts";
import { PAGE_LIMITS } from "../../domain/html/limits.ts";
import { describeRefusal } from "../../domain/sources/refusals.ts";
import { createRobots } from "../../runtime/articles/robots.ts";
import type { Context } from "../../runtime/context.ts";
import { maskingClient } from "../../runtime/sources/masking.ts";
import { hasDocument, openSecrets, refusalIn, secretHeadersOf, staysOnOrigin } from "../../runtime/sources/requests.ts";
import { pack } from "../publisher.ts";

export type FetchedPage = Pick<PageRecord, "url" | "content_type" | "compression" | "body">;

const HEADERS = { accept: "text/html, application/xhtml+xml;q=0.9, */*;q=0.1" };
const PASSING_CODES = ["dns", "connection", "tls", "timeout", "protocol"];

class NotAsked extends Error {
  readonly failure: PageFailure;

  constructor(failure: PageFailure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** A feed's secrets go to its own origin, and to no other. */
export const takesSecrets = ({ basic_auth_sealed, headers_sealed, url_sealed, source_url, url }: PageClaim): boolean =>
  Boolean((basic_auth_sealed || headers_sealed || url_sealed) && source_url && staysOnOrigin(source_url, url));

async function pageOf(link: string, response: HttpResponse): Promise<FetchedPage | PageFailure> {
  const { url, headers } = response;
  if (!hasDocument(response)) {
    const refusal = refusalIn(response);
    return { reason: reasonOfRefusal(refusal), message: `${describeRefusal(refusal, "page")}.` };
  }
  if (leadsHome(link, url)) return GONE_HOME;
  const content_type = headers["content-type"] ?? null;
  return isFileType(content_type ?? "") ? NOT_A_PAGE : { url, content_type, ...(await pack(response)) };
}

function failureOf(error: unknown): PageFailure {
  if (error instanceof NotAsked) return error.failure;
  if (error instanceof SecretError) return { reason: "unreadable", message: error.message };
  if (!(error instanceof HttpError) || error.code === "aborted") throw error;
  const { code, message } = error;
  const reason = PASSING_CODES.includes(code) ? RETRYING : code === "too_large" ? code : "unreadable";
  return { reason, message: message.replace(/\.?$/, ".") };
}

export type FetchPage = (claim: PageClaim, gate: RequestGate) => Promise<FetchedPage | PageFailure>;

/** Rejects only if the fetcher is stopping, or with TurnedAway. */
export function createPageFetcher({ http, secrets, settings }: Context, signal: AbortSignal): FetchPage {
  const askRobots = createRobots(http);
  const limits = { signal, timeoutMs: settings.FRESHET_FETCH_TIMEOUT_SECONDS * 1000, maxBytes: PAGE_LIMITS.bytes };

  return async (claim, gate) => {
    // No turn covers a redirect, so that every address on the way is checked.
    const politely: RequestGate = async (url) => {
      const failure = namesFile(url.href) ? NOT_A_PAGE : await askRobots(claim.tenant_id, url, { ...limits, gate });
      if (failure) throw new NotAsked(failure);
      return { ...(await gate(url, signal)), covers: () => false };
    };
    try {
      const secretHeaders = takesSecrets(claim)
        ? secretHeadersOf(openSecrets(secrets, claim.tenant_id, claim))
        : undefined;
      const { tenant_id, source_url: url, url_sealed } = claim;
      const client = url ? maskingClient(http, openAddress(secrets, tenant_id, { url, url_sealed })) : http;
      return await pageOf(
        claim.url,
        await client.get(claim.url, { ...limits, headers: HEADERS, secretHeaders, gate: politely }),
      );
    } catch (error) {
      return failureOf(error);
    }
  };
}
