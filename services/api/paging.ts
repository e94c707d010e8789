import { z } from "zod";
import { faultyField } from "./problem.ts";

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().max(1000).optional().describe("The previous page's next_cursor."),
});

export interface Page<Row> {
  data: Row[];
  next_cursor: string | null;
}

export function pageOf<Row extends z.ZodType>(row: Row) {
  return z.object({ data: z.array(row), next_cursor: z.string().nullable() });
}

/** `rows` were fetched with `limit + 1`, so that the extra one shows whether another page follows. */
export function toPage<Row>(rows: Row[], limit: number, positionOf: (row: Row) => unknown): Page<Row> {
  const data = rows.slice(0, limit);
  const last = rows.length > limit ? data.at(-1) : undefined;
  return { data, next_cursor: last ? writeCursor(positionOf(last)) : null };
}

export const writeCursor = (position: unknown) => Buffer.from(JSON.stringify(position)).toString("base64url");

export function readCursor<Position>(cursor: string | undefined, position: z.ZodType<Position>): Position | undefined {
  if (!cursor) return undefined;
  try {
    return position.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw faultyField("cursor", "must be a next_cursor of this list");
  }
}

/** A page of rows in falling order of id. `fetch` gives at most `limit` rows whose ids are below `beforeId`. */
export async function newestFirst<Row extends { id: number }>(
  { cursor, limit }: { cursor?: string; limit: number },
  fetch: (beforeId: number, limit: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  const rows = await fetch(readCursor(cursor, z.int()) ?? Number.MAX_SAFE_INTEGER, limit + 1);
  return toPage(rows, limit, (row) => row.id);
}

/** The same in rising order. `fetch` gives rows whose ids are above `afterId`. */
export async function oldestFirst<Row extends { id: number }>(
  { cursor, limit }: { cursor?: string; limit: number },
  fetch: (afterId: number, limit: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  return toPage(await fetch(readCursor(cursor, z.int()) ?? 0, limit + 1), limit, (row) => row.id);
}
