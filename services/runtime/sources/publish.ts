import type { Queryable } from "../../../db/database.ts";
import { takeSources } from "../../../db/sources/outbox.ts";
import type { Bus } from "../../../infra/kafka/bus.ts";

/** Publishes up to `limit` added or edited sources, and says how many. The transaction must hold the relay's lock. */
export async function publishSources(tx: Queryable, bus: Bus, limit: number): Promise<number> {
  const sources = await takeSources(tx, limit);
  await bus.send(
    "sources",
    sources.map((source) => ({ key: String(source.id), value: bus.codec.encode("source", source) })),
  );
  return sources.length;
}
