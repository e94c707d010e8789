import type { SecretBox } from "../../infra/runtime/secrets.ts";
import { maskSecrets } from "../../schemas/address-secrets.ts";
import { addressKey } from "../../services/domain/sources/address.ts";

export interface SealedAddress {
  /** With its secrets masked. */
  url: string | null;
  /** The whole address, if it has any. */
  url_sealed: Uint8Array | null;
}

/** The columns of `sources` that hold an address. Its key is the whole one's, so that two tokens make two sources. */
export function sealAddress(box: SecretBox, tenantId: string, whole: string) {
  const url = maskSecrets(whole);
  return { url, url_key: addressKey(whole), url_sealed: url === whole ? null : box.seal(tenantId, whole) };
}

export const openAddress = <Url extends string | null>(
  box: SecretBox,
  tenantId: string,
  { url, url_sealed }: SealedAddress & { url: Url },
): Url | string => (url_sealed ? box.open(tenantId, url_sealed) : url);

/** As a bytea column is read from JSON. */
export const byteaInJson = (bytes: Uint8Array | null) => bytes && `\\x${Buffer.from(bytes).toString("hex")}`;
