// An item is kept as the text that it came as. Parsing it and writing it again would round any number that a double
// cannot hold.
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_SPACE = new RegExp(String.raw`(${STRING})|[ \t\r\n]+`, "g");
const STRING_OR_PUNCTUATION = new RegExp(String.raw`${STRING}|[{}[\],]`, "g");

/** Valid JSON without the white space between its tokens. */
export const minify = (json: string) => json.replace(STRING_OR_SPACE, "$1");

// Every escape is matched, so that the second half of an escaped backslash never starts one.
const ESCAPE = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|(u0000)|.)/gi;

/** PostgreSQL and other strict readers refuse a whole document over one escaped NUL or half of a surrogate pair. */
export const withoutBadEscapes = (json: string) =>
  json.replace(ESCAPE, (sequence, half, nul) => (half ? "\ufffd" : nul ? "" : sequence));

/** A minified object, with a new value for one of its own members. */
export function replaceMember(json: string, name: string, value: unknown): string {
  const label = JSON.stringify(name);
  let depth = 0;
  let start: number | undefined;
  for (const { 0: token, index } of json.matchAll(STRING_OR_PUNCTUATION)) {
    const end = index + token.length;
    if (depth === 1 && start !== undefined && (token === "," || token === "}")) {
      return json.slice(0, start) + JSON.stringify(value) + json.slice(index);
    }
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (depth === 1 && token === label && json[end] === ":") start = end + 1;
  }
  // The name was spelled with escapes.
  return JSON.stringify({ ...JSON.parse(json), [name]: value });
}
