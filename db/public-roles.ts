import type { Queryable } from "./database.ts";

/** Supabase's HTTP API acts as these roles for anyone who has the project's public key. */
const PUBLIC_ROLES = ["anon", "authenticated"];
const CREATED =
  /^CREATE (?:OR REPLACE |UNLOGGED |MATERIALIZED )*(?:TABLE|VIEW|SEQUENCE) (?:IF NOT EXISTS )?([\w.]+)/gim;

/**
 * Takes back what a database's default privileges give those roles on the tables that these migrations create. Other
 * tables in the schema may be another program's, and are left alone.
 */
export async function closeToPublicRoles(tx: Queryable, migrations: { sql: string }[]): Promise<void> {
  const names = migrations.flatMap(({ sql }) => [...sql.matchAll(CREATED)].map(([, name]) => name));
  const revocations = await tx.query<{ sql: string }>(
    `WITH own AS (SELECT to_regclass(name)::oid AS oid FROM unnest($1::text[]) AS name)
     SELECT DISTINCT format('REVOKE ALL ON %s FROM %I', c.oid::regclass, r.rolname) AS sql
     FROM pg_class c, aclexplode(c.relacl) AS granted JOIN pg_roles r ON r.oid = granted.grantee
     WHERE r.rolname = ANY($2) AND c.oid IN (
       TABLE own UNION SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
         AND refobjid IN (TABLE own))`,
    [["schema_migrations", ...names], PUBLIC_ROLES],
  );
  if (revocations.length > 0) await tx.query(revocations.map(({ sql }) => sql).join("; "));
}
