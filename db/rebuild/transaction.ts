import { sortError } from "../../infra/runtime/errors.ts";
import type { Database, Queryable } from "../database.ts";

/** A transaction that may wait on Kafka for as long as it takes. A failure closes its connection, which undoes it. */
export function inLongTransaction<Result>(db: Database, work: (tx: Queryable) => Promise<Result>): Promise<Result> {
  return db.session(async (tx) => {
    await tx.query("BEGIN");
    const result = await work(tx);
    await tx.query("COMMIT");
    return result;
  });
}

/** A bad record undoes this work alone, and the transaction can go on. */
export async function withSavepoint<Result>(tx: Queryable, work: () => Promise<Result>): Promise<Result> {
  await tx.query("SAVEPOINT work");
  try {
    const result = await work();
    await tx.query("RELEASE work");
    return result;
  } catch (error) {
    if (sortError(error) === "dead-letter") await tx.query("ROLLBACK TO work; RELEASE work");
    throw error;
  }
}
