import { type Quotas, quotasWith, refuseExcess, type StoredQuota } from "../../services/domain/quotas/quotas.ts";
import { type Database, onlyRow, type Queryable } from "../database.ts";

export type Usage = Record<StoredQuota, number>;

const USAGE: Record<StoredQuota, string> = {
  sources: "SELECT count(*) FROM sources WHERE tenant_id = $1 AND state IN ('active', 'paused')",
  rules: "SELECT count(*) FROM rules WHERE tenant_id = $1",
  rule_size: "SELECT coalesce(sum(size), 0) FROM rules WHERE tenant_id = $1",
  channels: "SELECT count(*) FROM channels WHERE tenant_id = $1",
};

export const STORED_QUOTAS = Object.keys(USAGE) as StoredQuota[];

/** For queries: what the operator has changed, as JSON for `quotasWith`. Of two equal keys, the later one counts. */
export const changedQuotas = (tenant: string) =>
  `(SELECT json_object_agg(name, value ORDER BY tenant_id NULLS FIRST) FROM quotas
    WHERE coalesce(tenant_id, '') IN ('', ${tenant}))`;

type Changed = { changed: Partial<Quotas> | null };

/** With no tenant, those of a tenant that has none of its own. */
export async function readQuotas(db: Queryable, tenantId: string | null): Promise<Quotas> {
  return quotasWith(onlyRow(await db.query<Changed>(`SELECT ${changedQuotas("$1")} AS changed`, [tenantId])).changed);
}

/** What has been set for this tenant, or with none, for every tenant. */
export async function ownQuotas(db: Queryable, tenantId: string | null): Promise<Partial<Quotas>> {
  const sql = "SELECT json_object_agg(name, value) AS changed FROM quotas WHERE tenant_id IS NOT DISTINCT FROM $1";
  return onlyRow(await db.query<Changed>(sql, [tenantId])).changed ?? {};
}

/** Nobody else can change any quota until the transaction ends. */
export async function lockOwnQuotas(tx: Queryable, tenantId: string | null): Promise<Partial<Quotas>> {
  await tx.query("LOCK TABLE quotas IN SHARE ROW EXCLUSIVE MODE");
  return ownQuotas(tx, tenantId);
}

export async function tenantExists(db: Queryable, tenantId: string): Promise<boolean> {
  return (await db.query("SELECT FROM tenants WHERE id = $1", [tenantId])).length > 0;
}

/** A null takes a change back. */
export async function saveQuotas(db: Queryable, tenantId: string | null, values: Record<string, number | null>) {
  await db.query(
    `WITH given AS (SELECT key AS name, value::bigint FROM json_each_text($2)), dropped AS (
       DELETE FROM quotas WHERE tenant_id IS NOT DISTINCT FROM $1 AND name IN (SELECT name FROM given WHERE value IS NULL))
     INSERT INTO quotas SELECT $1, name, value FROM given WHERE value IS NOT NULL
     ON CONFLICT (coalesce(tenant_id, ''), name) DO UPDATE SET value = excluded.value`,
    [tenantId, JSON.stringify(values)],
  );
}

export async function readUsage(db: Queryable, tenantId: string, names = STORED_QUOTAS): Promise<Usage> {
  const columns = names.map((name) => `(${USAGE[name]}) AS ${name}`);
  return onlyRow(await db.query<Usage>(`SELECT ${columns}`, [tenantId]));
}

/** Makes the tenant's other additions wait for this transaction, which should take no lock before it. */
export async function holdQuotas(tx: Queryable, tenantId: string) {
  const sql = `SELECT ${changedQuotas("$1")} AS changed FROM tenants WHERE id = $1 FOR NO KEY UPDATE`;
  const limits = quotasWith(onlyRow(await tx.query<Changed>(sql, [tenantId])).changed);

  /** Counting them all for each that is added would take quadratic time. */
  async function hasFewSources(): Promise<boolean> {
    const span = "SELECT FROM sources WHERE tenant_id = $1 HAVING max(id) - min(id) < $2";
    return (await tx.query(span, [tenantId, limits.sources])).length > 0;
  }

  return {
    limits,
    /** After adding: throws a `QuotaError` if the tenant is now past one of these quotas, and further than `before`. */
    async check(names: StoredQuota[], before: Partial<Usage> = {}): Promise<void> {
      if (names.join() === "sources" && (await hasFewSources())) return;
      const after = await readUsage(tx, tenantId, names);
      for (const name of names) refuseExcess(limits, name, before[name] ?? 0, after[name]);
    },
  };
}

/** A transaction for work that always adds to each of these. */
export function addWithinQuotas<Result>(
  db: Database,
  tenantId: string,
  names: StoredQuota[],
  add: (tx: Queryable) => Promise<Result>,
): Promise<Result> {
  return db.transaction(async (tx) => {
    const quotas = await holdQuotas(tx, tenantId);
    const result = await add(tx);
    if (names.length > 0) await quotas.check(names);
    return result;
  });
}
