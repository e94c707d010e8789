import type { Socket } from "node:net";
import pg from "pg";

const TICK_MS = 2000;
/** A connection is suspect after this many ticks with a query and no traffic, and is ended if it is found dead twice. */
const SUSPECT_TICKS = 2;
const VERDICTS = 2;

interface Watched {
  client: pg.Client & { readyForQuery?: boolean };
  traffic: string;
  silentTicks: number;
  verdicts: number;
}

// A pooler that hides the application's name leaves the question open.
const IS_FORGOTTEN = `
  SELECT current_setting('application_name') = $1 AND NOT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE application_name = $1 AND pid <> pg_backend_pid() AND state NOT LIKE 'idle%'
      AND wait_event IS DISTINCT FROM 'ClientWrite' AND (query_start > now() - interval '1 second') IS NOT TRUE
  ) AS is_forgotten`;

/** Whether the server answers a new connection, and is at work on no slow query of this pool's. */
async function isForgotten(config: pg.PoolConfig): Promise<boolean> {
  const probe = new pg.Client({ ...config, query_timeout: config.connectionTimeoutMillis }).on(
    "error",
    () => undefined,
  );
  try {
    await probe.connect();
    return (await probe.query(IS_FORGOTTEN, [config.application_name])).rows[0].is_forgotten;
  } catch {
    return false;
  } finally {
    void probe.end();
  }
}

const socketOf = ({ client }: Watched) => client.connection.stream as Socket;

/**
 * After a failover, or once a firewall has forgotten a connection, a query gets no answer and no error for a quarter of
 * an hour. A time limit would also end queries that are merely long, so this asks the server which is the case.
 * The pool's `application_name` must be its own. Returns a function that ends the watch.
 */
export function endDeadConnections(pool: pg.Pool, config: pg.PoolConfig): () => void {
  const watched = new Set<Watched>();
  let isAsking = false;

  pool.on("connect", (client) => {
    const entry = { client: client as pg.Client, traffic: "", silentTicks: 0, verdicts: 0 };
    watched.add(entry);
    client.once("end", () => watched.delete(entry));
  });

  const suspects = () => [...watched].filter(({ silentTicks }) => silentTicks >= SUSPECT_TICKS);

  async function judge(): Promise<void> {
    const forgotten = await isForgotten(config);
    for (const entry of suspects()) entry.verdicts = forgotten ? entry.verdicts + 1 : 0;
    const dead = suspects().filter(({ verdicts }) => verdicts >= VERDICTS);
    if (dead.length === 0) return;
    // Idle connections have most likely gone the same way, and each would cost the same wait.
    const idle = [...watched].filter(({ client }) => client.readyForQuery);
    for (const entry of [...dead, ...idle]) socketOf(entry).destroy(new Error("the connection has gone silent"));
  }

  const timer = setInterval(async () => {
    for (const entry of watched) {
      const { bytesRead, bytesWritten, writableLength } = socketOf(entry);
      const traffic = `${bytesRead} ${bytesWritten} ${writableLength}`;
      if (traffic === entry.traffic && !entry.client.readyForQuery) entry.silentTicks++;
      else Object.assign(entry, { traffic, silentTicks: 0, verdicts: 0 });
    }
    if (isAsking || suspects().length === 0) return;
    isAsking = true;
    await judge();
    isAsking = false;
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
