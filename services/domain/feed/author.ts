const ADDRESS = String.raw`(?:mailto:)?[^\s@<>(),]+@[^\s@<>(),]+`;
/** An address with its brackets, and with what joins it to a name or to the next address. */
const ADDRESSES = new RegExp(
  String.raw`(?:^|,| -)? ?(?:[<(]${ADDRESS}[>)]|(?<![^ ,])(?=[^\s@]+@[\w-]+\.\w)${ADDRESS})`,
  "g",
);
const ADDRESS_THEN_NAME = new RegExp(String.raw`^(?:${ADDRESS} ?)?\((.*)\)$`);
const NO_NAME = new RegExp(String.raw`^(?:${ADDRESS}|@\S+|/?u/\S+|https?://\S+)$`);
/** Longer text is a list of people, not an address; the patterns are not worth running on it. */
const LONGEST_ADDRESS = 500;

/** The person's name in a clean author field. An address or a handle alone is none. */
export function displayName(author: string | null): string | null {
  if (!author || author.length > LONGEST_ADDRESS || !/[@/(]/.test(author)) return author || null;
  const name = (ADDRESS_THEN_NAME.exec(author)?.[1] ?? author)
    .replace(ADDRESSES, "")
    .replace(/^[ ,-]+|^"(.*)"$/, "$1")
    .trim();
  return NO_NAME.test(name) ? null : name || null;
}

const HANDLE = /^(?:@|\/?u\/)\S+$/;
const isName = (author: string) => !HANDLE.test(author);

/** The name in a clean author field, or else the handle. */
export const nameOrHandle = (author: string | null): string | null =>
  displayName(author) ?? (HANDLE.test(author ?? "") ? author : null);

/** An entry's author is its first with a name, or else its feed's. Its feed's authors count only if it has none. */
export function authorship(own: string[], ofFeed: string[]): { author: string | null; authors: string[] } {
  return { author: own.find(isName) ?? ofFeed.find(isName) ?? null, authors: own.length > 0 ? own : ofFeed };
}
