// How far changes have been numbered, and how far published.
import { onlyRow, type Queryable } from "../database.ts";

interface Counters {
  last_seq: number;
  published_seq: number;
}

export async function readCounters(db: Queryable): Promise<Counters> {
  return onlyRow(await db.query<Counters>("SELECT last_seq, published_seq FROM change_counter, relay"));
}

/** Numbers commit in order, so every change up to this one can be read. */
export async function lastChangeNumber(db: Queryable): Promise<number> {
  return onlyRow(await db.query<{ last_seq: number }>("SELECT last_seq FROM change_counter")).last_seq;
}

export async function unpublishedChanges(db: Queryable): Promise<number> {
  const { last_seq, published_seq } = await readCounters(db);
  return last_seq - published_seq;
}
