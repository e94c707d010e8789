import { hash } from "node:crypto";

export const etagOf = (content: string) => `"${hash("sha256", content, "base64url").slice(0, 27)}"`;

/** By weak comparison, as RFC 9110 asks, since a proxy that compresses may have marked the tag as weak. */
export const isNamed = (etag: string, ifNoneMatch = "") => ifNoneMatch.trim() === "*" || ifNoneMatch.includes(etag);
