import { openAddress, type SealedAddress } from "../../../db/sources/sealed-address.ts";
import { type HttpClient, HttpError, type HttpResponse } from "../../../infra/http/client.ts";
import type { SecretBox } from "../../../infra/runtime/secrets.ts";
import {
  isMasked,
  maskEchoedBytes,
  maskEchoes,
  maskSecrets,
  secretsIn,
  unmask,
} from "../../../schemas/address-secrets.ts";
import { staysOnOrigin } from "./requests.ts";

function maskedBody(response: HttpResponse, whole: string): Partial<HttpResponse> {
  try {
    const bytes = response.bytes();
    const wire = maskEchoedBytes(bytes, whole) as Buffer;
    return wire === bytes ? {} : { wire, encoding: "identity", bytes: () => wire };
  } catch (error) {
    // Whoever reads the body meets the same error.
    if (error instanceof HttpError) return {};
    throw error;
  }
}

function masked(response: HttpResponse, whole: string): HttpResponse {
  const url = maskSecrets(response.url);
  if (secretsIn(whole).length === 0) return url === response.url ? response : { ...response, url };
  const { link, location } = response.headers;
  return {
    ...response,
    ...maskedBody(response, `${whole} ${response.movedTo ?? ""}`),
    url,
    // A new token stays, so that the source can move to it.
    movedTo: response.movedTo && (response.movedTo === whole ? url : maskEchoes(response.movedTo, whole)),
    headers: {
      ...response.headers,
      link: link && maskEchoes(link, whole),
      location: location && maskSecrets(location),
    },
  };
}

const unmaskOnOrigin = (url: string, whole: string): string =>
  isMasked(url) && URL.canParse(url) && staysOnOrigin(whole, url) ? unmask(url, whole) : url;

/** Gives a masked address the secrets of a stored source. */
export const fillerFor = (box: SecretBox, tenantId: string, source: SealedAddress) => (url: string) =>
  source.url ? unmaskOnOrigin(url, openAddress(box, tenantId, { ...source, url: source.url })) : url;

/**
 * The client for the source at `whole`. It fills in the masks of requests and masks the answers, so that nothing else
 * handles the address's secrets. They go to no other origin, since a stranger's link in a feed can hold a mask too.
 */
export function maskingClient(http: HttpClient, whole: string): HttpClient {
  return { ...http, get: async (url, options) => masked(await http.get(unmaskOnOrigin(url, whole), options), whole) };
}
