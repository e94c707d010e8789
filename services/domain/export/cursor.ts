import { hash } from "node:crypto";

/** How far the files of a folder reach. */
export interface Cursor {
  /** The last row's position. */
  seq: number;
  /** Its time, which tells it from another row that a restored or different database has there. */
  committed_at: number;
  /** The file that ends with it. */
  file: string;
  options: string;
}

interface Options {
  dataset: string;
  format: string;
  tenant?: string | null;
  sourceIds?: number[];
  fullText: boolean;
}

// A cursor must fit in a file's name.
const LONGEST_OPTIONS = 100;

/** The options as they would be typed. */
export function describeOptions({ dataset, format, tenant, sourceIds = [], fullText }: Options): string {
  const sources = [...new Set(sourceIds)].sort((a, b) => a - b).map((id) => `--source ${id}`);
  const words = [
    dataset,
    `--format ${format}`,
    !fullText && "--no-full-text",
    tenant && `--tenant ${tenant}`,
    ...sources,
  ];
  const text = words.filter(Boolean).join(" ");
  return text.length <= LONGEST_OPTIONS
    ? text
    : `${text.slice(0, LONGEST_OPTIONS - 20)}... ${hash("sha256", text).slice(0, 16)}`;
}

export const nameOfCursor = ({ seq, committed_at, file, options }: Cursor): string =>
  ["cursor", seq, committed_at, file, options.replaceAll(" ", "+")].join(",");

export function cursorOfName(name: string): Cursor | undefined {
  const [, seq, time, file, options] = /^cursor,(\d+),(\d+),([^,]+),([^,]+)$/.exec(name) ?? [];
  if (!file || !options) return undefined;
  return { seq: Number(seq), committed_at: Number(time), file, options: options.replaceAll("+", " ") };
}
