// Parameters of an address that look like secrets. Wherever an address is stored, published or shown, their values are
// `MASK`; only a source's sealed address has them.
import { unescape as decodePercents } from "node:querystring";

export const MASK = "***";

const NAME = String.raw`(?<=[?&;])([\w.%[\]-]{1,64})=`;
const NAMES = new RegExp(String.raw`${NAME}(?=([^&#\s"<>\\]{0,64}))`, "g");
const PARAMETERS = new RegExp(String.raw`${NAME}([^&#\s"<>\\]+)`, "g");
const MASKED = new RegExp(String.raw`${NAME}(?:\*|%2[aA]){3}`, "g");

/** By how a name ends, in lower case and without punctuation. */
const ALWAYS_SECRET =
  /(?:token|secret|passw(?:or)?d|pwd|passphrase|(?:api|access|auth|pass|private|secret)key|signature|credentials?|authorization|jwt|hmac|sessionid)$/;
const SECRET_IF_LONG = /^(?:pass|pw)$/;
/** These also name sort orders, topics, search words and a parliament's year. */
const SECRET_UNLESS_WORDS = /(?:key|auth)$|^(?:sig|session)$/;
/** Reddit's private feeds have `feed`, which for WordPress is a format. */
const SECRET_IF_RANDOM = /(?:hash|pass)$|^(?:feed|code|access|api|private|k|t|tk|sid)$/;

const SHORTEST_SECRET = 6;
/** No source's address is longer. A redirect's may be, and a pattern for that would not compile. */
const LONGEST_SECRET = 2048;
const looksRandom = (value: string) => /(?=[a-z]{0,40}\d)[a-z\d]{12}|[a-z]{24}/i.test(value);
const wordOf = (name: string) =>
  decodePercents(name)
    .toLowerCase()
    .replace(/[^a-z]/g, "");

const MOST_WORDS = 3;
const WORD = /^(?:(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,13})?|[A-Z]{1,5})?(?:(?:19|20)\d\d)?|\d{1,3})$|[^ -~]/;
const NO_TOPIC = /[b-df-hj-np-tv-xz]{5}|secret|passw|private|token/i;

/** As `sports`, `pubDate`, `euro-2024` and `天気` do. */
function readsAsWords(value: string): boolean {
  const words = decodePercents(value).split(/[-_+ .,]/, MOST_WORDS + 1);
  return words.length <= MOST_WORDS && words.every((word) => WORD.test(word) && !NO_TOPIC.test(word));
}

function isNamedSecret(name: string, value: string): boolean {
  const word = wordOf(name);
  if (value === "" || value.startsWith(MASK)) return false;
  if (ALWAYS_SECRET.test(word)) return true;
  if (value.length < SHORTEST_SECRET) return false;
  if (SECRET_UNLESS_WORDS.test(word)) return !readsAsWords(value);
  return SECRET_IF_LONG.test(word) || (SECRET_IF_RANDOM.test(word) && looksRandom(value));
}

/** A value may be another address, as a feed proxy takes. */
const isSecret = (name: string, value: string) =>
  isNamedSecret(name, value) ||
  [...decodePercents(value).matchAll(NAMES)].some(([, inner = "", start = ""]) => isNamedSecret(inner, start));

/** Masks an address, or those in a text. */
export function maskSecrets(text: string): string {
  if (!text.includes("=")) return text;
  return text.replace(PARAMETERS, (whole, name, value) => (isSecret(name, value) ? `${name}=${MASK}` : whole));
}

/** What a person gave as an address, which may not parse as one, without a login and with its secrets masked. */
export const withoutSecrets = (typed: string) => maskSecrets(typed.replace(/(?<=[:/]\/)[^/]*@|^[^/:]*:[^/]*@/, ""));

export const isMasked = (address: string): boolean => address.search(MASKED) >= 0;

export const MASKED_ADDRESS = `The address has a secret masked as ${MASK}. Give it with the secret in its place`;

export type Secret = [name: string, value: string];

export function secretsIn(address: string): Secret[] {
  const parameters = [...address.matchAll(PARAMETERS)].map(([, name = "", value = ""]): Secret => [name, value]);
  return parameters.filter(([name, value]) => isSecret(name, value));
}

/** Puts the values that `whole` has in place of the masks of the same names. Other masks stay. */
export function unmask(address: string, whole: string): string {
  const unused = secretsIn(whole);
  return address.replace(MASKED, (masked, name) => {
    const index = unused.findIndex(([own]) => own === name);
    return index < 0 ? masked : (unused.splice(index, 1)[0]?.join("=") ?? masked);
  });
}

/**
 * A proxy's feed repeats the secrets of the address that it was given. Links that happen to have `token=ETH` too must go
 * on working.
 */
const echoesOf = (whole: string): Secret[] =>
  secretsIn(whole)
    .flatMap((secret) => [secret, ...secretsIn(decodePercents(secret[1]))])
    .filter(([, value]) => value.length >= SHORTEST_SECRET && value.length <= LONGEST_SECRET);

const literal = (text: string) => text.replace(/[^\w]/g, "\\$&");

const eitherCase = (hex: string) => hex.replace(/[a-f]/gi, (digit) => `[${digit.toLowerCase()}${digit.toUpperCase()}]`);

/** A pattern for a character as addresses, wrapped addresses, HTML and JSON write it. */
function spellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const hex = eitherCase(code.toString(16));
  const percents = eitherCase(Buffer.from(character).toString("hex").replace(/../g, "%(?:25)?$&"));
  const plain = character === "/" ? String.raw`\\?/` : literal(character);
  return String.raw`(?:${percents}|&#0*${code};|&#[xX]0*${hex};|\\u0*${hex}|${plain})`;
}

const anySpelling = (text: string) => Array.from(text, spellingsOf).join("");

/** Masks what a text repeats of this address's own secrets, however it is escaped. An item's own token is left alone. */
export function maskEchoes(text: string, whole: string): string {
  return echoesOf(whole).reduce((masked, [name, value]) => {
    const values = `${literal(value)}|${anySpelling(decodePercents(value))}`;
    return masked.replace(new RegExp(`(${literal(name)}${anySpelling("=")})(?:${values})(?![\\w-])`, "g"), `$1${MASK}`);
  }, text);
}

/** The same for a document in any encoding that extends ASCII. It gives the very bytes if they repeat nothing. */
export function maskEchoedBytes(bytes: Uint8Array, whole: string): Uint8Array {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!echoesOf(whole).some(([name]) => buffer.includes(name))) return bytes;
  const text = buffer.toString("latin1");
  const masked = maskEchoes(text, whole);
  return masked === text ? bytes : Buffer.from(masked, "latin1");
}
