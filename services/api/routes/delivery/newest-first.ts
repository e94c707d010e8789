import { z } from "zod";
import { type Page, readCursor, toPage } from "../../paging.ts";

export const idFilter = z.coerce.number().int().positive().optional();

/** A page of rows in falling order of id. `fetch` gives at most `limit` rows whose ids are below `beforeId`. */
export async function newestFirst<Row extends { id: number }>(
  { cursor, limit }: { cursor?: string; limit: number },
  fetch: (beforeId: number, limit: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  const rows = await fetch(readCursor(cursor, z.int()) ?? Number.MAX_SAFE_INTEGER, limit + 1);
  return toPage(rows, limit, (row) => row.id);
}
