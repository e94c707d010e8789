import { pause } from "../../infra/runtime/patience.ts";
import { store, tidyIndex } from "../support/records.ts";

const UPKEEP_EVERY_MS = 2000;

/** Does a sink's work, without Kafka: stores each batch of records, and keeps the search index tidy beside that. */
export async function storeBatches(db, batches: number, recordsOf, onStored = async (_changes) => {}) {
  const numbers = Array.from({ length: batches }).keys();
  async function storeInTurn() {
    for (const batch of numbers) await onStored(await store(db, recordsOf(batch)));
  }
  const stored = new AbortController();
  async function keepTidy() {
    while (!stored.signal.aborted) await pause(UPKEEP_EVERY_MS, stored.signal).then(() => tidyIndex(db));
    await tidyIndex(db);
  }
  // Node prepares one batch while PostgreSQL writes the other.
  await Promise.all([Promise.all([storeInTurn(), storeInTurn()]).finally(() => stored.abort()), keepTidy()]);
}
