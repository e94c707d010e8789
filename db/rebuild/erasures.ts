import type { Erasure } from "../../schemas/records.ts";
import { originOfErasure } from "../../services/domain/erasure/origin.ts";
import type { Queryable } from "../database.ts";
import { deleteItems } from "../erasure/items.ts";

const timeOf = (ms: number | null) => (ms === null ? null : new Date(ms));

/** Removes the items of marks that the database lacks, and writes the marks with their withdrawals. No two may be alike. */
export async function restoreMarks(tx: Queryable, marks: Erasure[]): Promise<void> {
  if (marks.length === 0) return;
  await deleteItems(
    tx,
    marks.map(({ item_id }) => item_id),
  );
  const rows = marks.map((mark) => ({
    ...mark,
    id: mark.item_id,
    tenant_id: mark.tenant,
    id_hash: `\\x${mark.id_hash}`,
    gist: mark.gist && `\\x${mark.gist}`,
    stamp: mark.observed_at,
    change: "withdrawn",
    origin: originOfErasure(mark.reason),
    fetched_at: timeOf(mark.fetched_at),
    committed_at: timeOf(mark.committed_at),
    barred_until: timeOf(mark.barred_until),
    copies_dated: timeOf(mark.copies_dated),
  }));
  await tx.query(
    `WITH marks AS (INSERT INTO erased_items SELECT * FROM json_populate_recordset(NULL::erased_items, $1))
     INSERT INTO revisions SELECT * FROM json_populate_recordset(NULL::revisions, $1)`,
    [JSON.stringify(rows)],
  );
}
