import pg from "pg";
import { type CopiedRows, copyOut } from "./copy-out.ts";

/** In a row, a `time` is milliseconds since the epoch, and `list` and `json` are JSON text. */
export type ColumnType = "int" | "long" | "flag" | "text" | "time" | "list" | "json";
export type Columns = Record<string, ColumnType>;
export type Row = Record<string, string | number | boolean | null>;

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

const STORY: Columns = { story_id: "long", copy_of: "long" };

/** The views of the analytics schema that can be exported. `time` is the column that a period limits. */
export const DATASETS = {
  items: {
    columns: { id: "long", ...ITEM, backlog: "flag", has_article: "flag", ...STORY },
    time: "fetched_at",
    order: "id",
  },
  changes: {
    columns: { seq: "long", change: "text", origin: "text", committed_at: "time", item_id: "long", ...ITEM },
    time: "committed_at",
    order: "seq",
  },
  articles: {
    columns: {
      item_id: "long",
      tenant: "text",
      source_id: "long",
      external_id: "text",
      fetched_at: "time",
      url: "text",
      canonical_url: "text",
      title: "text",
      author: "text",
      published_at: "time",
      language: "text",
      reason: "text",
      message: "text",
      full_text: "text",
    },
    time: "fetched_at",
    order: "item_id",
  },
  stories: {
    columns: { seq: "long", item_id: "long", tenant: "text", source_id: "long", fetched_at: "time", ...STORY },
    time: "fetched_at",
    order: "seq",
  },
  sources: {
    columns: {
      id: "long",
      tenant: "text",
      type: "text",
      state: "text",
      url: "text",
      title: "text",
      tags: "list",
      created_at: "time",
      items: "long",
      last_change_at: "time",
    },
    time: "created_at",
    order: "id",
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
      seq: "long",
    },
    time: "created_at",
    order: "seq",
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
      id: "long",
    },
    time: "fetched_at",
    order: "id",
  },
} satisfies Record<string, { columns: Columns; time: string; order: string }>;

export type Dataset = keyof typeof DATASETS;

/** The datasets that grow at their end, so that an export can go on from a row's position in `order`. */
const LOGS = ["changes", "stories", "alerts", "fetches"] as const;
export type Log = (typeof LOGS)[number];

export const isLog = (dataset: Dataset): dataset is Log => LOGS.some((log) => log === dataset);

export interface Selection {
  dataset: Dataset;
  fullText: boolean;
  tenant?: string;
  sourceIds?: number[];
  since?: Date;
  until?: Date;
  /** Positions in a log: above the one, and up to the other. */
  after?: number;
  upTo?: number;
}

export function columnsOf({ dataset, fullText }: Selection): Columns {
  return Object.fromEntries(
    Object.entries(DATASETS[dataset].columns).filter(([name]) => fullText || name !== "full_text"),
  );
}

const SQL_TYPES = {
  int: "integer",
  long: "bigint",
  flag: "boolean",
  time: "bigint",
  text: "text",
  list: "text",
  json: "text",
};

export const isText = (type: ColumnType) => SQL_TYPES[type] === "text";

function expression([name, type]: [string, ColumnType]): string {
  const converted: Partial<Record<ColumnType, string>> = {
    time: `date_part('epoch', ${name}) * 1000`,
    // A source's tags are an array, and the other lists JSON already.
    list: name === "tags" ? "to_json(tags)" : name,
  };
  return `(${converted[type] ?? name})::${SQL_TYPES[type]} AS ${name}`;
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
      else if (type === "flag") row[name] = batch.flag(cell);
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
  const { dataset, tenant, sourceIds, since, until, after, upTo } = selection;
  const { time, order } = DATASETS[dataset];
  const columns = Object.entries(columnsOf(selection));
  const limits = [
    ["tenant = ?", tenant],
    [`${dataset === "sources" ? "id" : "source_id"} = ANY (?)`, sourceIds && `{${sourceIds}}`],
    [`${time} >= to_timestamp(?)`, since && +since / 1000],
    [`${time} < to_timestamp(?)`, until && +until / 1000],
    [`${order} > ?`, after],
    [`${order} <= ?`, upTo],
  ].filter(([, value]) => value !== undefined);
  // COPY takes no parameters.
  const conditions = limits.map(([condition, value]) =>
    String(condition).replace("?", () => pg.escapeLiteral(String(value))),
  );
  const query = `SELECT ${columns.map(expression).join(", ")} FROM analytics.${dataset}
    WHERE ${["true", ...conditions].join(" AND ")} ORDER BY ${order}`;
  // Reading an index in order streams. A sort of every source's rows would first copy them all to the server's disk.
  const setUp = `SET LOCAL jit = off; SET LOCAL enable_sort = ${sourceIds || dataset === "fetches" ? "on" : "off"}`;
  return copyOut(databaseUrl, { setUp, query, columns: columns.length }, consume);
}
