/** The address if it is http(s), as no other kind may become a link or a picture. */
export function webAddress(address: string | null | undefined): string | undefined {
  const url = URL.parse(address ?? "");
  return url && ["http:", "https:"].includes(url.protocol) ? url.href : undefined;
}

export const withoutScheme = (address: string) => address.replace(/^https?:\/\/(www\.)?/, "");

/** `not_modified` becomes "Not modified". */
export const sentence = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

const SEPARATOR = /[,，、\n]/;
const ENTRY = /\s*["“]((?:[^"]|"")*?)["”]\s*(?=[,，、\n]|$)|[^,，、\n]+/g;

/** What a person typed with commas or line breaks between. An entry that holds a comma stands in quotes, as in CSV. */
export const splitList = (text: string) =>
  [...text.matchAll(ENTRY)]
    .map(([whole, quoted = ""]) => (SEPARATOR.test(quoted) ? quoted.replaceAll('""', '"') : whole).trim())
    .filter(Boolean);

/** The text that `splitList` reads as these entries. */
export const joinList = (entries: string[] = []) =>
  entries.map((entry) => (SEPARATOR.test(entry) ? `"${entry.replaceAll('"', '""')}"` : entry)).join(", ");

export const LIST_HINT = "With commas between, and quotes around one that holds a comma.";

export const sourceName = (source: { id: number; title: string | null; url: string | null }) =>
  source.title ?? (source.url ? withoutScheme(source.url) : `Source ${source.id}`);

/** The name of the source that an item, a story or a count belongs to. */
export const sourceOf = ({ source_id, source_title }: { source_id: number; source_title: string | null }) =>
  sourceName({ id: source_id, title: source_title, url: null });

type Wording = { title: string | null; summary: string | null };

export const itemName = (item: Wording & { page?: Wording; external_id: string }) =>
  item.title ?? item.page?.title ?? item.summary ?? item.external_id;
