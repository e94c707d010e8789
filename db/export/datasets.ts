import pg from "pg";
import type { Queryable } from "../database.ts";
import { type CopiedRows, copyOut } from "./copy-out.ts";

/** In a row, a `time` is milliseconds since the epoch, and `list` and `json` are JSON text. */
export type ColumnType = "int" | "long" | "text" | "time" | "list" | "json";
export type Columns = Record<string, ColumnType>;
export type Row = Record<string, string | number | null>;

const ITEM: Columns = {
  tenant: "text",
  source_id: "long",
  external_id: "text",
  title: "text",
  url: "text",
  author: "text",
  summary: "text",
  thumbnail_url: "text",
  published_at: "time",
  kind: "text",
  fetched_at: "time",
  revision: "int",
  language: "text",
  categories: "list",
  enclosures: "json",
  full_text: "text",
};

/** The views of the analytics schema that can be exported. `time` is the column that a period limits. */
export const DATASETS = {
  items: { columns: { id: "long", ...ITEM }, time: "fetched_at", order: "id" },
  changes: {
    columns: { seq: "long", change: "text", origin: "text", committed_at: "time", item_id: "long", ...ITEM },
    time: "committed_at",
    order: "seq",
  },
  alerts: {
    columns: {
      id: "long",
      tenant: "text",
      created_at: "time",
      source_id: "long",
      item_id: "long",
      revision: "int",
      title: "text",
      url: "text",
      published_at: "time",
      rules: "list",
      matches: "json",
      held_reason: "text",
    },
    time: "created_at",
    order: "id",
  },
  fetches: {
    columns: {
      tenant: "text",
      source_id: "long",
      number: "long",
      fetched_at: "time",
      outcome: "text",
      status: "int",
      response_ms: "int",
      bytes: "int",
      error: "text",
    },
    time: "fetched_at",
    order: "source_id, number",
  },
} satisfies Record<string, { columns: Columns; time: string; order: string }>;

export type Dataset = keyof typeof DATASETS;

export interface Selection {
  dataset: Dataset;
  fullText: boolean;
  tenant?: string;
  sourceIds?: number[];
  since?: Date;
  until?: Date;
  /** For changes. */
  afterSeq?: number;
}

export function columnsOf({ dataset, fullText }: Selection): Columns {
  return Object.fromEntries(
    Object.entries(DATASETS[dataset].columns).filter(([name]) => fullText || name !== "full_text"),
  );
}

const SQL_TYPES = { int: "integer", long: "bigint", time: "bigint", text: "text", list: "text", json: "text" };

export const isText = (type: ColumnType) => SQL_TYPES[type] === "text";

function expression([name, type]: [string, ColumnType]): string {
  return `(${type === "time" ? `date_part('epoch', ${name}) * 1000` : name})::${SQL_TYPES[type]} AS ${name}`;
}

/** A batch's rows as objects, from the one at `first` on. */
export function rowsOf(batch: CopiedRows, columns: Columns, first = 0): Row[] {
  const entries = Object.entries(columns);
  const rows: Row[] = [];
  for (let index = first; index < batch.length; index++) {
    const row: Row = {};
    entries.forEach(([name, type], column) => {
      const cell = batch.cell(index, column);
      if (batch.size(cell) < 0) row[name] = null;
      else row[name] = isText(type) ? batch.text(cell) : batch.number(cell);
    });
    rows.push(row);
  }
  return rows;
}

/** Gives `consume` the selected rows as they were at one moment, a batch at a time, however slowly it takes them. */
export function readSelection<Result>(
  databaseUrl: string,
  selection: Selection,
  consume: (batches: AsyncIterable<CopiedRows>) => Promise<Result>,
): Promise<Result> {
  const { dataset, tenant, sourceIds, since, until, afterSeq } = selection;
  const { time, order } = DATASETS[dataset];
  const columns = Object.entries(columnsOf(selection));
  const limits = [
    ["tenant = ?", tenant],
    ["source_id = ANY (?)", sourceIds && `{${sourceIds}}`],
    [`${time} >= to_timestamp(?)`, since && +since / 1000],
    [`${time} < to_timestamp(?)`, until && +until / 1000],
    ["seq > ?", afterSeq],
  ].filter(([, value]) => value !== undefined);
  // COPY takes no parameters.
  const conditions = limits.map(([condition, value]) =>
    String(condition).replace("?", () => pg.escapeLiteral(String(value))),
  );
  const query = `SELECT ${columns.map(expression).join(", ")} FROM analytics.${dataset}
    WHERE ${["true", ...conditions].join(" AND ")} ORDER BY ${order}`;
  // Reading an index in order streams. A sort of every source's rows would first copy them all to the server's disk.
  const setUp = `SET LOCAL jit = off; SET LOCAL enable_sort = ${sourceIds ? "on" : "off"}`;
  return copyOut(databaseUrl, { setUp, query, columns: columns.length }, consume);
}

/** The newest change's number, and when the change numbered `seq` was made, if it is still stored. */
export async function findChange(db: Queryable, seq: number) {
  const [found] = await db.query<{ last_seq: number; committed_at: Date | null }>(
    "SELECT last_seq, (SELECT committed_at FROM revisions WHERE seq = $1) FROM change_counter",
    [seq],
  );
  return found ?? { last_seq: 0, committed_at: null };
}

export async function hasTenant(db: Queryable, tenant: string): Promise<boolean> {
  return (await db.query("SELECT FROM tenants WHERE id = $1", [tenant])).length > 0;
}
