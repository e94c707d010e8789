// Addresses in plain text: one on each line, or in a column of a spreadsheet.
import Papa from "papaparse";
import { looksLikeFeedAddress, siteOf } from "./address.ts";
import { ListError, type Outline } from "./outline.ts";

const SEPARATORS = ["\t", ";", ","];
/** A separator that no list holds. */
const ONE_COLUMN = "\0";
const HEADER_WITHIN = 20;
const LINES_IN_CELL = 50;

/** The likeliest first: an export has the site's address beside the feed's. */
const ADDRESS_HEADINGS = [
  /^(?:feed|rss|atom|xml)[ _-]?(?:urls?|address|link)$/i,
  /^(?:feed|rss|atom)s?$/i,
  /^(?:\w+[ _-]?)?(?:urls?|address(?:es)?|links?)$/i,
];
const TITLE_HEADING = /^(?:(?:feed|channel|site)[ _-]?)?(?:title|name)$/i;
const TAGS_HEADING = /^(?:tags?|folders?|category|categories)$/i;

const WITH_SCHEME = /(?<=^|[\s,;|"'<(])(?:https?|feed):\/\/(?:(?![,;|]https?:\/\/)[^\s"<>]){1,4096}/gi;
const WITHOUT_SCHEME = /^(?:[^\s/,;]{1,253}(?:\.\p{L}{2,}|\.\d+|:\d+)(?:[/?]\S*)?|@\S+|\/?[ru]\/\S+)$/u;

const isAddress = (text: string) => /^(?:https?|feed):\/\//i.test(text) || WITHOUT_SCHEME.test(text);
const namesFeed = (address: string) => URL.canParse(address) && looksLikeFeedAddress(address);
const untitled = (address: string): Outline => ({ address, title: null, tags: [] });

/** People type spaces around a quoted cell, and begin a title with a quotation. CSV allows neither. */
function asStrictCsv(line: string, separator: string): string {
  const opening = `(^|${separator}) *(?:("[^"]*(?:""[^"]*)*") *(?=${separator}|$)|("[^${separator}]*))`;
  return line.replace(
    new RegExp(opening, "g"),
    (_, before, quoted, text) => before + (quoted ?? `"${text.replaceAll('"', '""')}"`),
  );
}

function cellsOf(line: string, separator: string): string[] {
  const { data } = Papa.parse<string[]>(asStrictCsv(line.trimEnd(), separator), {
    delimiter: separator,
    newline: "\n",
  });
  return (data[0] ?? []).map((cell) => cell.trim());
}

/** What stands around an address, as in Markdown, is no part of it. */
function withoutCloser(address: string, before = ""): string {
  const closer = before === "(" ? ")" : before.trim();
  return ((closer && address.split(closer)[0]) || address).replace(/[,;]{1,99}$/, "");
}

/** A site's page that stands beside its feed is not another source. */
function withoutSitePages(addresses: string[]): string[] {
  if (addresses.length === 1) return addresses;
  const sites = new Set(addresses.filter(namesFeed).map(siteOf));
  return addresses.filter((address) => !URL.canParse(address) || namesFeed(address) || !sites.has(siteOf(address)));
}

/** A line in which there is no address stands for itself, so that it is reported. */
function addressesIn(line: string, separator: string | undefined): string[] {
  const cells = separator ? cellsOf(line, separator) : [line];
  const whole = cells.flatMap((cell) =>
    Array.from(cell.matchAll(WITH_SCHEME), ({ 0: address, index }) => withoutCloser(address, cell[index - 1])),
  );
  if (whole.length > 0) return withoutSitePages(whole);
  const bare = cells.map((cell) => withoutCloser(cell.replace(/^(?:[-*]|\d+[.)]) +/, "").split(/\s/, 1)[0] ?? ""));
  const found = bare.filter(isAddress);
  return [found.find((address) => address.includes("/")) ?? found[0] ?? line];
}

/** Commas and semicolons also occur in addresses, so being on every line does not make them separators. */
function separatorOf(lines: string[]): string | undefined {
  const rows = lines.filter((line) => /[./@]/.test(line));
  const separator = SEPARATORS.find((one) => rows.length > 0 && rows.every((row) => row.includes(one)));
  if (separator === undefined || separator === "\t") return separator;
  const showsColumns = (row: string) => {
    const first = row.slice(0, row.indexOf(separator));
    if (!isAddress(first) || /[\s"]|[,;]$/.test(row)) return true;
    return !first.includes("?") && !/\.(?:xml|rss|atom|rdf|json)$/i.test(row);
  };
  if (rows.some(showsColumns)) return separator;
  if (rows.length === 1) return undefined;
  throw new ListError(
    `Every line has a "${separator}", which may end its address or be part of it. Add a first line that names the columns, such as "url" or "url${separator}title"`,
  );
}

function findHeader(lines: string[]) {
  for (const [index, line] of lines.slice(0, HEADER_WITHIN).entries()) {
    if (line.includes("://")) return undefined;
    const separator = SEPARATORS.find((one) => line.includes(one)) ?? ONE_COLUMN;
    const headings = cellsOf(line, separator);
    const addresses = ADDRESS_HEADINGS.flatMap((heading) =>
      headings.flatMap((name, column) => (name.length < 50 && heading.test(name) ? column : [])),
    );
    if (addresses.length === 0 || headings.some(isAddress)) continue;
    const columnOf = (heading: RegExp) => headings.findIndex((name) => heading.test(name));
    return { index, separator, addresses, title: columnOf(TITLE_HEADING), tags: columnOf(TAGS_HEADING) };
  }
  return undefined;
}

/** A quoted cell may hold line breaks. A quote that no cell's end soon answers is a stray one. */
function rowsOf(lines: string[], separator: string): string[] {
  const hasOddQuotes = lines.map((line) => line.split('"').length % 2 === 0);
  const closesCell = (line = "") => line.trimEnd().endsWith('"') || line.includes(`"${separator}`);
  const rows: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const opensCell = hasOddQuotes[index] && (separator + line).includes(`${separator}"`);
    const more = opensCell ? hasOddQuotes.slice(index + 1, index + LINES_IN_CELL).indexOf(true) + 1 : 0;
    const rest = closesCell(lines[index + more]) ? lines.slice(index + 1, index + more + 1) : [];
    rows.push([line, ...rest].join(" "));
    index += rest.length;
  }
  return rows;
}

export function readAddressList(allLines: string[]): Outline[] {
  const lines = allLines.filter((line) => /[^\s,;"]/.test(line) && !/^\s*(?:#(?![,;\t])|sep=.$|```)/.test(line));
  const header = findHeader(lines);
  if (!header) {
    const separator = separatorOf(lines.map((line) => line.trim()));
    return lines.flatMap((line) => addressesIn(line.trim(), separator).map(untitled));
  }
  const above = lines.slice(0, header.index).map((line) => line.trim());
  const rows = rowsOf(lines.slice(header.index + 1), header.separator).flatMap((line) => {
    const cells = cellsOf(line, header.separator);
    const cell = header.addresses.map((column) => cells[column] ?? "").find((text) => /[./@]/.test(text));
    const [title, tags] = [cells[header.title] || null, cells[header.tags]?.split(/[,;|]/) ?? []];
    return (cell ? addressesIn(cell, undefined) : [line.trim()]).map((address) => ({ address, title, tags }));
  });
  return [...above.filter(isAddress).map(untitled), ...rows];
}
