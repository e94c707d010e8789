// Puts data in without the stages before it.
import { storeItems } from "../../db/items/store.ts";
import { tenantsToTend, tendIndex } from "../../db/search/upkeep.ts";

let lastStamp = 0;
export function nextStamp() {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000);
  return lastStamp;
}

/** A source that no fetcher polls. */
export async function insertSource(db, { tenant = "default", type = "feed", tags = [] as string[] } = {}) {
  const [{ id }] = await db.query(
    `WITH tenant AS (INSERT INTO tenants (id) VALUES ($1) ON CONFLICT DO NOTHING)
     INSERT INTO sources (tenant_id, type, tags, state, url) VALUES ($1, $2, $3, $4, $5) RETURNING id`,
    [
      tenant,
      type,
      tags,
      type === "feed" ? "paused" : "active",
      type === "feed" ? "https://example.com/feed.xml" : null,
    ],
  );
  return id;
}

export const snapshotValue = (sourceId, body, { stamp = nextStamp(), headers = {} } = {}): any => ({
  source_id: sourceId,
  observed_at: stamp,
  url: "https://example.com/feed.xml",
  status: 200,
  headers,
  compression: "identity",
  body: Buffer.from(body),
});

export function sendSnapshot(bus, sourceId, body, options = {}) {
  const value = bus.codec.encode("snapshot", snapshotValue(sourceId, body, options));
  return bus.send("snapshots", [{ key: String(sourceId), value }]);
}

/** An ItemRecord. `fields` are the item's, and may hold `details`; null makes a withdrawal. */
export function itemRecord(sourceId, externalId, fields: any = {}, provenance = {}): any {
  const { details, extras, ...own } = fields ?? {};
  const blank = {
    title: null,
    url: null,
    author: null,
    summary: null,
    thumbnail_url: null,
    published_at: null,
    kind: "article",
  };
  const noDetails = { text: null, categories: [], enclosures: [], language: null, structured: null };
  return {
    sourceId,
    externalId,
    entry: fields && {
      item: { source_id: sourceId, external_id: externalId, ...blank, ...own },
      details: details ? { ...noDetails, ...details } : null,
      ...(extras && { extras }),
    },
    provenance: {
      observed_at: nextStamp(),
      replay: 0,
      origin: "live",
      snapshot: null,
      ends_diff: false,
      condition: "always",
      ...provenance,
    },
  };
}

export const store = (db, records) => db.transaction((tx) => storeItems(tx, records));

/** Does for the search index what a sink would. */
export async function tidyIndex(db) {
  for (const tenant of await tenantsToTend(db)) {
    while ((await db.transaction((tx) => tendIndex(tx, tenant, "wait"))).hasMore);
  }
}

/** A source's revisions, as lines such as "created a Title". */
export const revisionsOf = async (db, source) =>
  (
    await db.query(
      `SELECT concat_ws(' ', r.change, h.external_id, r.title) AS line
       FROM revisions r JOIN item_heads h ON h.id = r.item_id WHERE h.source_id = $1 ORDER BY h.external_id, r.seq`,
      [source],
    )
  ).map(({ line }) => line);
