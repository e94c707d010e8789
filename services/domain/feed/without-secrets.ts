import { maskEchoedBytes, maskSecrets } from "../../../schemas/address-secrets.ts";
import type { FeedDocument } from "./format.ts";
import { webUrl } from "./urls.ts";

/** A feed's address may hold a password or a token, which relative links must not inherit. */
function baseAddress(url: string | null): string | null {
  return webUrl(url && maskSecrets(url))?.replace(/^(https?:\/\/)[^/@]*@/, "$1") ?? null;
}

export function withoutSecrets(document: FeedDocument): FeedDocument {
  return { ...document, bytes: maskEchoedBytes(document.bytes, document.url ?? ""), url: baseAddress(document.url) };
}
