import type { Change } from "../../schemas/records.ts";
import type { Queryable } from "../database.ts";
import { CHANGE_COLUMNS, type ChangeRow, changeOf } from "./revisions.ts";

/** An item's revisions below a number, newest first. */
export async function listRevisions(
  db: Queryable,
  tenantId: string,
  itemId: number,
  below: number | undefined,
  limit: number,
): Promise<Change[]> {
  const rows = await db.query<ChangeRow>(
    `SELECT ${CHANGE_COLUMNS} FROM item_heads h JOIN revisions r ON r.item_id = h.id
     WHERE h.tenant_id = $1 AND h.id = $2 AND r.revision < $3::bigint ORDER BY r.revision DESC LIMIT $4`,
    [tenantId, itemId, below ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map(changeOf);
}

export async function findRevision(
  db: Queryable,
  tenantId: string,
  itemId: number,
  revision: number,
): Promise<Change | undefined> {
  const [latest] = await listRevisions(db, tenantId, itemId, revision + 1, 1);
  return latest?.revision === revision ? latest : undefined;
}
