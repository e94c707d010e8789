import { unescape as decodePercents } from "node:querystring";
import { getDomain, getSubdomain } from "tldts";

/** Shorter pieces, such as `api` or `hooks`, are ordinary words: hiding them would only garble errors. */
const SHORTEST_SECRET_PIECE = 8;
/** Hiding a secret of a letter or two wherever those letters occur would spell it out. */
const SHORTEST_SECRET = 4;

/** The site of an address. Some services put the secret in a subdomain, so that is left out too. */
export function siteOf(address: string): string {
  const { hostname } = new URL(address);
  return getDomain(hostname) ?? hostname;
}

/** A user and password as they cross the wire, in HTTP's Basic scheme and in SMTP's PLAIN and LOGIN. */
function encodedLogins(url: URL): string[] {
  if (!url.username && !url.password) return [];
  const [user, password] = [decodePercents(url.username), decodePercents(url.password)];
  return [`${user}:${password}`, `\0${user}\0${password}`, password].map((text) =>
    Buffer.from(text).toString("base64"),
  );
}

/** An address, and each piece of it that a server might repeat in an error. */
export function secretsInUrl(address: string): string[] {
  const url = new URL(address);
  const pieces = [getSubdomain(url.hostname) ?? "", ...url.pathname.split("/"), ...url.searchParams.values()];
  const longPieces = pieces.filter((piece) => piece.length >= SHORTEST_SECRET_PIECE);
  // A user with no password is a token.
  const plain = [address, url.password || url.username, ...longPieces];
  return [...plain.flatMap((piece) => [piece, decodePercents(piece)]), ...encodedLogins(url)];
}

export function redact(text: string, secrets: (string | undefined)[]): string {
  const longestFirst = secrets
    .flatMap((secret) => (secret && secret.length >= SHORTEST_SECRET ? [secret] : []))
    .sort((a, b) => b.length - a.length);
  return longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, "[secret]"), text);
}
