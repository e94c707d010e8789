import type { SealedSecrets } from "../../../db/sources/secrets.ts";
import {
  type GetOptions,
  type HttpClient,
  HttpError,
  type HttpResponse,
  keepsSecrets,
} from "../../../infra/http/client.ts";
import { peekBody } from "../../../infra/http/content-encoding.ts";
import type { SecretBox } from "../../../infra/runtime/secrets.ts";
import type { BasicAuth } from "../../domain/sources/address.ts";
import type { Load, Page } from "../../domain/sources/discovery.ts";
import { describeRefusal, type Refusal } from "../../domain/sources/refusals.ts";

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

export function refusalIn({ url, status, headers, wire, encoding }: HttpResponse): Refusal {
  return { url, status, headers, body: peekBody(wire, encoding, wire.length) };
}

/** An answer that brought no document, in plain words. */
export const describeResponse = (response: HttpResponse): string => describeRefusal(refusalIn(response));

/** Asks for an address on behalf of the source at `askedUrl`, which is where the secrets belong. */
export function getFor(http: HttpClient, askedUrl: string, url: string, options: GetOptions): Promise<HttpResponse> {
  return http.get(url, { ...options, secretHeaders: staysOnOrigin(askedUrl, url) ? options.secretHeaders : undefined });
}

export function loaderFor(http: HttpClient, askedUrl: string, options: GetOptions): Load {
  return async (url) => {
    try {
      const response = await getFor(http, askedUrl, url, options);
      return hasDocument(response) ? pageOfResponse(response) : describeResponse(response);
    } catch (error) {
      if (error instanceof HttpError && error.code !== "aborted") return error.message;
      throw error;
    }
  };
}
