import type { Database } from "../database.ts";

/**
 * Runs code that opens transactions of its own inside one, and undoes all of it for a trial. One at a time for a
 * tenant, since each works from what it read at its start.
 */
export function inOneTransaction<Result>(
  db: Database,
  { tenantId, isTrial }: { tenantId: string; isTrial: boolean },
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.query("SELECT FROM tenants WHERE id = $1 FOR NO KEY UPDATE", [tenantId]);
    await tx.query("SAVEPOINT untouched");
    const result = await work({ ...db, ...tx, transaction: (inner) => inner(tx) });
    if (isTrial) await tx.query("ROLLBACK TO untouched");
    return result;
  });
}
