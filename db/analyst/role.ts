import pg from "pg";
import { onlyRow, type Queryable } from "../database.ts";

const MARK = "Reads freshet's analytics views";

/** Makes a login that can read the analytics views and nothing else, or gives one that it made a new password. */
export async function grantAnalyst(tx: Queryable, name: string, password: string): Promise<void> {
  const [existing] = await tx.query<{ mark: string | null }>(
    "SELECT shobj_description(oid, 'pg_authid') AS mark FROM pg_roles WHERE rolname = $1",
    [name],
  );
  if (existing && existing.mark !== MARK) {
    throw new Error(`The role ${name} exists and was not made by this command. Choose another name.`);
  }
  const { database } = onlyRow(await tx.query<{ database: string }>("SELECT current_database() AS database"));
  // These statements take no parameters.
  const role = pg.escapeIdentifier(name);
  await tx.query(`
    ${existing ? "ALTER" : "CREATE"} ROLE ${role} LOGIN PASSWORD ${pg.escapeLiteral(password)} CONNECTION LIMIT 10;
    COMMENT ON ROLE ${role} IS ${pg.escapeLiteral(MARK)};
    ALTER ROLE ${role} SET search_path = analytics;
    ALTER ROLE ${role} SET default_transaction_read_only = on;
    ALTER ROLE ${role} SET idle_in_transaction_session_timeout = '10min';
    GRANT CONNECT ON DATABASE ${pg.escapeIdentifier(database)} TO ${role};
    GRANT USAGE ON SCHEMA analytics TO ${role};
    GRANT SELECT ON ALL TABLES IN SCHEMA analytics TO ${role};
    ALTER DEFAULT PRIVILEGES IN SCHEMA analytics GRANT SELECT ON TABLES TO ${role}`);
}
