import { randomBytes } from "node:crypto";
import pg from "pg";
import { Misconfigured, messageOf, Unavailable } from "../infra/runtime/errors.ts";
import { endDeadConnections } from "./dead-connections.ts";

export interface Queryable {
  /** bigint columns arrive as numbers, and timestamps as Dates. */
  query<Row = Record<string, unknown>>(sql: string, parameters?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Queryable {
  /** Has a statement sent in one message with the commit, so that no round trip is made under the locks that it takes. */
  atCommit(sql: string): void;
}

export interface Database extends Queryable {
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  /** Lends one connection, for work that outlasts a transaction's time limit. It is closed afterwards. */
  session<Result>(work: (connection: Queryable) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

// A frozen process must not keep its locks. SET LOCAL, unlike a connection option, passes through PgBouncer.
const BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'";

// SQLSTATE classes: connection, transaction state (a standby, a timeout), rollback, resources, operator, system.
const PASSING = /^(08|25|40|53|55P03|57|58)/;
// Authorization, a missing database or schema, privileges, a missing table.
const LASTING = /^(28|3D|3F|42501|42P01)/;
// A missing column or function, as when a newer freshet has migrated; a corrupt table or index.
const DAMAGED = /^(42703|42883|XX001|XX002)/;

// Supabase's pooler gives every fault of its own the code of an internal error. Only a wrong login does not pass.
const POOLER_REFUSAL = /(tenant or user|tenant\/user .*) not found|authentication failed|not in tenant allow_list/i;

/** An error that ends the session is the connection's, whatever its code, and never the statement's. */
function codeOf(error: pg.DatabaseError): string {
  const { code = "", severity, message } = error;
  if (severity !== "FATAL" || LASTING.test(code) || DAMAGED.test(code)) return code;
  return POOLER_REFUSAL.test(message) ? "28000" : "08000";
}

function sorted(error: unknown): unknown {
  const code = error instanceof pg.DatabaseError ? codeOf(error) : undefined;
  if (code !== undefined && LASTING.test(code)) {
    return new Misconfigured(`PostgreSQL refused: ${messageOf(error)}. Check DATABASE_URL.`, { cause: error });
  }
  if (code !== undefined && DAMAGED.test(code)) {
    const advice = "It was migrated by another version of freshet, or it is damaged.";
    return new Misconfigured(`The database is not as expected: ${messageOf(error)}. ${advice}`, { cause: error });
  }
  const isOurs = error instanceof TypeError || error instanceof RangeError;
  if (code === undefined ? isOurs : !PASSING.test(code)) return error;
  return new Unavailable(`PostgreSQL is unavailable (${messageOf(error)})`, { cause: error });
}

function rethrowSorted(error: unknown): never {
  throw sorted(error);
}

function queryable(client: pg.Pool | pg.PoolClient): Queryable {
  return {
    query: (sql, parameters) => client.query(sql, parameters).then((result) => result.rows, rethrowSorted),
  };
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === "23505";
}

/** SQLSTATE's classes for a value that its type cannot hold, and for one that is too large. */
export const isRefusedValue = (error: unknown) =>
  error instanceof pg.DatabaseError && /^(22|54)/.test(error.code ?? "");

export function openDatabase(url: string, connections = 4): Database {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config = {
    connectionString: url,
    application_name: `freshet ${randomBytes(4).toString("hex")}`,
    max: connections,
    connectionTimeoutMillis: 10_000,
    // Each connection is a process of the server's, which keeps the memory of its largest query.
    idleTimeoutMillis: 20_000,
    maxLifetimeSeconds: 120,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
  const pool = new pg.Pool(config);
  const stopWatching = endDeadConnections(pool, config);
  // A lost connection fails the query that uses it. Without these listeners it would also end the process.
  pool.on("error", () => undefined);
  pool.on("connect", (client) => client.on("error", () => undefined));

  return {
    ...queryable(pool),
    async transaction(work) {
      const client = await pool.connect().catch(rethrowSorted);
      const last: string[] = [];
      const tx: Transaction = { ...queryable(client), atCommit: (sql) => void last.push(sql) };
      try {
        await tx.query(BEGIN);
        const result = await work(tx);
        await tx.query([...last, "COMMIT"].join("; "));
        client.release();
        return result;
      } catch (error) {
        await client.query("ROLLBACK").then(
          () => client.release(),
          () => client.release(true),
        );
        throw error;
      }
    },
    async session(work) {
      const client = await pool.connect().catch(rethrowSorted);
      return work(queryable(client)).finally(() => client.release(true));
    },
    close: () => pool.end().finally(stopWatching),
  };
}

export function usingDatabase<Result>(url: string, work: (db: Database) => Promise<Result>): Promise<Result> {
  const db = openDatabase(url);
  return work(db).finally(db.close);
}

/** For a statement that always gives a row. */
export function onlyRow<Row>(rows: Row[]): Row {
  const [row] = rows;
  if (row === undefined) throw new Error("The query gave no row");
  return row;
}

export async function ping(db: Queryable): Promise<void> {
  await db.query("SELECT");
}

/** Reads that all see the database as it was at one moment. */
export function atOneMoment<Result>(db: Database, read: (tx: Queryable) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off");
    return read(tx);
  });
}
