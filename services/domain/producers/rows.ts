import { type Entry, type Item, KINDS, type Kind } from "../../../schemas/item.ts";
import { parseDate } from "../feed/index.ts";
import { cleanId, head } from "../feed/text/clean.ts";
import { isRecord } from "../json.ts";
import { conformOutsideEntry } from "./outside-entry.ts";

const TEXT_FIELDS = ["title", "url", "author", "summary", "thumbnail_url", "published_at"] as const;
export const ITEM_FIELDS = ["source_id", "external_id", ...TEXT_FIELDS, "kind"] as const;
export const ASSIGNED_FIELDS = ["id", "fetched_at"] as const;

const KNOWN = new Set<string>(ITEM_FIELDS);

/** `code` is what PostgREST would answer: its own code or a SQLSTATE. */
export class RowError extends Error {
  readonly code: string;
  /** Counted from 1. */
  readonly row: number;
  readonly field: string | null;

  constructor(code: string, index: number, field: string | null, reason: string) {
    super(`Row ${index + 1}${field === null ? "" : `, field ${JSON.stringify(field)}`}: ${reason}.`);
    this.code = code;
    this.row = index + 1;
    this.field = field;
  }
}

export function readRow(row: unknown, index: number): Entry {
  if (!isRecord(row)) throw new RowError("PGRST102", index, null, "expected an object");
  const fault = (code: string, field: string, reason: string) => new RowError(code, index, head(field, 100), reason);
  for (const field in row) {
    if (KNOWN.has(field)) continue;
    throw ASSIGNED_FIELDS.some((assigned) => assigned === field)
      ? fault("428C9", field, "the database assigns it, so leave it out")
      : fault("PGRST204", field, `an item has no such field, only ${ITEM_FIELDS.join(", ")}`);
  }
  const text = (field: string): string | null => {
    const value = row[field] ?? null;
    if (value === null || typeof value === "string") return value;
    // A larger number has already been rounded, and as an id it would collide with its neighbours.
    if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return `${value}`;
    throw fault("22P02", field, "expected a string");
  };
  const required = (field: string): string => {
    const value = text(field);
    if (value === null || !cleanId(value)) throw fault("23502", field, "a value is required");
    return value;
  };

  const source = required("source_id");
  if (!/^\d{1,15}$/.test(source)) throw fault("22P02", "source_id", "expected a source's id");
  const kind = required("kind") as Kind;
  if (!KINDS.includes(kind)) throw fault("23514", "kind", `expected one of ${KINDS.join(", ")}`);
  const date = text("published_at")?.trim();
  const published_at = date ? parseDate(date) : null;
  if (date && !published_at)
    throw fault("22007", "published_at", "expected null or a time such as 2026-08-08T12:34:56Z");
  const item: Item = {
    source_id: Number(source),
    external_id: required("external_id"),
    title: text("title"),
    url: text("url"),
    author: text("author"),
    summary: text("summary"),
    thumbnail_url: text("thumbnail_url"),
    published_at,
    kind,
  };
  return conformOutsideEntry({ item, details: null });
}

export type TextField = (typeof TEXT_FIELDS)[number];

/** The fields that a row, which `readRow` has accepted, does not name. */
export const omittedFrom = (row: unknown): TextField[] => TEXT_FIELDS.filter((field) => !(field in (row as object)));

/** `entry`, with the omitted fields as they are in `earlier`. The details go with the summary, whose whole text they hold. */
export function mergedInto(earlier: Entry | undefined, entry: Entry, omitted: TextField[]): Entry {
  if (!earlier) return entry;
  const kept = Object.fromEntries(omitted.map((field) => [field, earlier.item[field]]));
  return { item: { ...entry.item, ...kept }, details: (omitted.includes("summary") ? earlier : entry).details };
}

/** Frozen items from a request's rows, in their order. Throws `RowError` at the first row that cannot be one. */
export const readRows = (rows: unknown[]): Entry[] => rows.map(readRow);
