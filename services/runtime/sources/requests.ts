import type { SealedSecrets } from "../../../db/sources/secrets.ts";
import {
  type GetOptions,
  type HttpClient,
  HttpError,
  type HttpResponse,
  keepsSecrets,
} from "../../../infra/http/client.ts";
import type { SecretBox } from "../../../infra/runtime/secrets.ts";
import type { BasicAuth } from "../../domain/sources/address.ts";
import { discoverFeed, type Page } from "../../domain/sources/discovery.ts";

export interface SourceSecrets {
  basicAuth?: BasicAuth | null;
  headers?: Record<string, string> | null;
}

export function secretHeadersOf({ basicAuth, headers }: SourceSecrets): Record<string, string> {
  const pair = basicAuth && Buffer.from(`${basicAuth.username}:${basicAuth.password}`).toString("base64");
  return { ...(pair && { authorization: `Basic ${pair}` }), ...headers };
}

export function openSecrets(box: SecretBox, tenantId: string, sealed: SealedSecrets): SourceSecrets {
  const open = (value: Buffer | null) => value && JSON.parse(box.open(tenantId, value));
  return { basicAuth: open(sealed.basic_auth_sealed), headers: open(sealed.headers_sealed) };
}

export const staysOnOrigin = (from: string, to: string): boolean => keepsSecrets(new URL(from), new URL(to));

export const hasDocument = ({ status }: HttpResponse): boolean => status === 200 || status === 203;

export function pageOfResponse(response: HttpResponse): Page {
  return { url: response.url, bytes: response.bytes(), contentType: response.headers["content-type"] ?? null };
}

/** Looks for the feed of a page that was asked for at `askedUrl`, which is where the secrets belong. */
export function findFeedOfPage(
  http: HttpClient,
  askedUrl: string,
  page: Page,
  options: GetOptions,
): Promise<string | null> {
  return discoverFeed(page, async (url) => {
    try {
      const secretHeaders = staysOnOrigin(askedUrl, url) ? options.secretHeaders : undefined;
      const response = await http.get(url, { ...options, secretHeaders });
      return hasDocument(response) ? pageOfResponse(response) : null;
    } catch (error) {
      if (error instanceof HttpError && error.code !== "aborted") return null;
      throw error;
    }
  });
}
