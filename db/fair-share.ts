import { Shares } from "../infra/runtime/shares.ts";
import { beginStretch, currentJob, takeTurn, waitingFor } from "../infra/runtime/turns.ts";
import type { Database, Queryable } from "./database.ts";

/**
 * The database as work on a tenant's behalf sees it. Tenants share `connections` of the pool, and each answer waits for
 * its tenant's turn on the thread, so code that works through rows in batches is fair without knowing of it.
 */
export function sharedFairly(db: Database, connections: number): Database {
  const shares = new Shares(connections, "database connections");

  async function inShare<Result>(use: () => Promise<Result>): Promise<Result> {
    const job = currentJob();
    // A transaction that waited for a second place could wait for its own.
    if (!job || job.openTransactions > 0) return use();
    const giveBack = await waitingFor(shares.take(job.name));
    try {
      const result = await use();
      // The place is kept until then, which bounds the answers that lie in memory.
      await takeTurn();
      return result;
    } finally {
      giveBack();
    }
  }

  function holding<Tx extends Queryable, Result>(work: (tx: Tx) => Promise<Result>) {
    const job = currentJob();
    if (!job) return work;
    return (tx: Tx) => {
      job.openTransactions++;
      const timed: Tx = { ...tx, query: <Row>(...given: [string]) => tx.query<Row>(...given).finally(beginStretch) };
      return work(timed).finally(() => job.openTransactions--);
    };
  }

  return {
    ...db,
    query: (sql, parameters) => inShare(() => db.query(sql, parameters)),
    transaction: (work) => inShare(() => db.transaction(holding(work))),
    session: (work) => inShare(() => db.session(holding(work))),
  };
}
