import type { Database, Queryable } from "./database.ts";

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

// Full texts can be long, so fewer of them are held at once.
const BATCH_ROWS = { withText: 250, without: 1000 };

export function columnsOf({ dataset, fullText }: Selection): Columns {
  return Object.fromEntries(
    Object.entries(DATASETS[dataset].columns).filter(([name]) => fullText || name !== "full_text"),
  );
}

function expression([name, type]: [string, ColumnType]): string {
  if (type === "time") return `(date_part('epoch', ${name}) * 1000)::bigint AS ${name}`;
  return type === "list" || type === "json" ? `${name}::text` : name;
}

async function* fetchAll(connection: Queryable, rows: number): AsyncGenerator<Row[]> {
  const fetchNext = () => connection.query<Row>(`FETCH ${rows} FROM export`);
  for (let batch = await fetchNext(); batch.length > 0; ) {
    // The server prepares the next batch while this one is written. Its failure is thrown where it is awaited.
    const next = fetchNext();
    next.catch(() => undefined);
    yield batch;
    batch = await next;
  }
}

/** Gives `consume` the selected rows as they were at one moment, a batch at a time, however slowly it takes them. */
export function readSelection<Result>(
  db: Database,
  selection: Selection,
  consume: (batches: AsyncIterable<Row[]>) => Promise<Result>,
): Promise<Result> {
  const { dataset, tenant, sourceIds, since, until, afterSeq } = selection;
  const { time, order } = DATASETS[dataset];
  const columns = columnsOf(selection);
  const limits = [
    ["tenant = ?", tenant],
    ["source_id = ANY (?)", sourceIds],
    [`${time} >= ?`, since],
    [`${time} < ?`, until],
    ["seq > ?", afterSeq],
  ].filter(([, value]) => value !== undefined);
  const conditions = limits.map(([condition], index) => String(condition).replace("?", () => `$${index + 1}`));

  return db.session(async (connection) => {
    await connection.query("BEGIN READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL jit = off");
    await connection.query(
      `DECLARE export NO SCROLL CURSOR FOR
       SELECT ${Object.entries(columns).map(expression).join(", ")} FROM analytics.${dataset}
       WHERE ${["true", ...conditions].join(" AND ")} ORDER BY ${order}`,
      limits.map(([, value]) => value),
    );
    const result = await consume(fetchAll(connection, columns.full_text ? BATCH_ROWS.withText : BATCH_ROWS.without));
    await connection.query("COMMIT");
    return result;
  });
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
