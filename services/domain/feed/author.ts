const ADDRESS = String.raw`(?:mailto:)?[^\s@<>()]+@[^\s@<>()]+`;
const ADDRESS_THEN_NAME = new RegExp(String.raw`^${ADDRESS} ?\((.*)\)$`);
const NAME_THEN_ADDRESS = new RegExp(` ?[<(]${ADDRESS}[>)]$`);
const NO_NAME = new RegExp(String.raw`^(?:${ADDRESS}|@\S+|/?u/\S+|https?://\S+)$`);
/** Longer text is a list of people, not an address; the patterns are not worth running on it. */
const LONGEST_ADDRESS = 500;

/** The person's name in a clean author field. An address or a handle alone is none. */
export function displayName(author: string | null): string | null {
  if (!author || author.length > LONGEST_ADDRESS || !/[@/]/.test(author)) return author || null;
  const name = ADDRESS_THEN_NAME.exec(author)?.[1] ?? author.replace(NAME_THEN_ADDRESS, "").replace(/^"(.*)"$/, "$1");
  return NO_NAME.test(name.trim()) ? null : name.trim() || null;
}
