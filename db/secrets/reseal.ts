import { type SecretBox, SecretError } from "../../infra/runtime/secrets.ts";
import type { Queryable } from "../database.ts";

export interface ResealReport {
  table: string;
  column: string;
  resealed: number;
  /** Sealed under a key that was not given, or damaged. These are left as they are. */
  unreadable: number;
}

const BATCH = 500;

/** A column holds secrets if its name ends in `_sealed`, so that a new one cannot be forgotten here. */
function sealedColumns(db: Queryable) {
  return db.query<{ table: string; column: string }>(
    `SELECT quote_ident(table_name) AS table, quote_ident(column_name) AS column
     FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
     WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND column_name LIKE '%\\_sealed'
     ORDER BY 1, 2`,
  );
}

async function resealColumn(db: Queryable, box: SecretBox, table: string, column: string): Promise<ResealReport> {
  const stale = await db.query<{ tenant_id: string; sealed: Buffer }>(
    `SELECT tenant_id, ${column} AS sealed FROM ${table} WHERE substr(${column}, 1, length($1::bytea)) <> $1`,
    [box.currentVersion()],
  );
  const pairs = stale.flatMap(({ tenant_id, sealed }) => {
    try {
      return [{ before: sealed, after: box.seal(tenant_id, box.open(tenant_id, sealed)) }];
    } catch (error) {
      if (error instanceof SecretError) return [];
      throw error;
    }
  });
  for (let start = 0; start < pairs.length; start += BATCH) {
    const batch = pairs.slice(start, start + BATCH);
    // Each sealed value is unique, so it finds its own row, and misses it if a user has changed the secret since.
    await db.query(
      `UPDATE ${table} SET ${column} = pair.after FROM unnest($1::bytea[], $2::bytea[]) AS pair (before, after)
       WHERE ${column} = pair.before`,
      [batch.map((pair) => pair.before), batch.map((pair) => pair.after)],
    );
  }
  return { table, column, resealed: pairs.length, unreadable: stale.length - pairs.length };
}

/** Seals every secret that is under an earlier master key again, under the current one. Safe while freshet runs. */
export async function resealSecrets(db: Queryable, box: SecretBox): Promise<ResealReport[]> {
  const reports: ResealReport[] = [];
  for (const { table, column } of await sealedColumns(db)) reports.push(await resealColumn(db, box, table, column));
  return reports;
}
