// Reads what happened from the tables and the topics.

import { brotliDecompressSync } from "node:zlib";
import { READERS, STAGES } from "../../schemas/stages.ts";
import { TOPICS } from "../../schemas/topics.ts";
import { isDrained, readTopic } from "../support/pipeline.ts";
import { POISON_KEY } from "./faults.ts";
import { titlesIn } from "./workload.ts";

/** What freshet has yet to do of this round's work, in words. Empty once it has caught up. */
export async function arrears({ db, recorder }, workload): Promise<string[]> {
  const rows = workload.rows(workload.round());
  const stored = await db.query(
    `SELECT source_id || ':' || external_id AS key, title FROM items
     WHERE (source_id, external_id) IN (SELECT split_part(key, ':', 1)::bigint, split_part(key, ':', 2) FROM unnest($1::text[]) key)`,
    [rows.map(({ key }) => key)],
  );
  const titles = new Map(stored.map(({ key, title }) => [key, title]));
  const taken = new Set(recorder.received.filter((entry) => entry.taken).map(({ message }) => message));
  return [
    ...rows.filter(({ key, title }) => (titles.get(key) ?? null) !== title).map(({ key }) => `item ${key}`),
    ...workload.messages(workload.round()).filter((message) => !taken.has(message)),
  ];
}

const topicEnds = async (bus) =>
  JSON.stringify(await Promise.all(READERS.map((stage) => bus.admin.ranges(STAGES[stage].topic))));

/**
 * The queues that still hold something. Work moves from the sites to the topics, and from those to the tables and back,
 * so they are looked at in that order and none of it can slip between two looks.
 */
export async function busyQueues({ db, bus, sites }): Promise<string[]> {
  const unfetched = sites.unfetched();
  if (unfetched.length > 0) return unfetched;
  const ends = await topicEnds(bus);
  const busy: string[] = [];
  for (const stage of READERS) {
    const { topic } = STAGES[stage];
    if (!(await isDrained(bus, topic, stage))) busy.push(topic);
  }
  const [tables] = await db.query(
    `SELECT EXISTS (SELECT FROM change_counter, relay WHERE last_seq > published_seq) AS relay,
            EXISTS (SELECT FROM change_counter, grouper WHERE last_seq > read_seq) AS grouper,
            EXISTS (SELECT FROM story_counter, relay WHERE last_seq > published_story_seq) AS stories,
            EXISTS (SELECT FROM change_repairs) AS repairs, EXISTS (SELECT FROM alert_outbox UNION ALL SELECT FROM postponed_changes) AS alert_outbox,
            EXISTS (SELECT FROM page_queue) AS page_queue, EXISTS (SELECT FROM waiting_changes) AS waiting_changes,
            EXISTS (SELECT FROM learned_repairs) AS learned_repairs, EXISTS (SELECT FROM story_waits) AS story_waits,
            EXISTS (SELECT FROM deliveries WHERE due_at IS NOT NULL) AS deliveries, EXISTS (SELECT FROM source_outbox) AS source_outbox,
            EXISTS (SELECT FROM replays WHERE finished_at IS NULL) AS replays`,
  );
  busy.push(...Object.keys(tables).filter((name) => tables[name]));
  return busy.length === 0 && ends !== (await topicEnds(bus)) ? ["a topic that grows"] : busy;
}

/** What a rebuild cannot restore. */
export async function keptOnlyInTables({ db }) {
  return {
    deadLetters: await db.query(`SELECT concat_ws(' ', topic, partition, "offset") AS place, error FROM dead_letters`),
    replays: await db.query("SELECT id, state, error FROM replays"),
  };
}

export async function gatherEvidence({ db, bus }) {
  const poisons: string[] = [];
  const tombstones: string[] = [];
  async function decoded(topic) {
    const values: any[] = [];
    for (const { key, value, partition, offset } of await readTopic(bus, topic)) {
      if (key.endsWith(POISON_KEY)) poisons.push(`${topic} ${partition} ${offset}`);
      else if (topic === "items") continue;
      else if (value === null) tombstones.push(`${key} on ${topic}`);
      else values.push(await bus.codec.decode(TOPICS[topic].schema, value));
    }
    return values;
  }
  await decoded("items");
  await decoded("pages");
  return {
    poisons,
    tombstones,
    snapshots: (await decoded("snapshots")).map(({ source_id, observed_at, compression, body }) => ({
      sourceId: source_id,
      stamp: observed_at,
      titles: titlesIn(String(compression === "br" ? brotliDecompressSync(body) : body)),
    })),
    events: (await decoded("changes")).map(({ seq, source_id, external_id, revision, item }) => ({
      seq,
      key: `${source_id}:${external_id}`,
      revision,
      title: item?.title ?? null,
    })),
    articleRecords: (await decoded("articles")).map(({ source_id, external_id, observed_at }) => ({
      key: `${source_id}:${external_id}`,
      stamp: observed_at,
    })),
    articles: await db.query(
      "SELECT h.source_id || ':' || h.external_id AS key, a.stamp, a.text FROM articles a JOIN item_heads h ON h.id = a.item_id",
    ),
    alertRecords: (await decoded("alerts")).map(({ id }) => id),
    storyRecords: await decoded("stories"),
    stories: await db.query(
      `SELECT h.id AS item_id, h.tenant_id AS tenant, p.story_id, p.copy_of
       FROM item_heads h LEFT JOIN item_stories p ON p.item_id = h.id WHERE h.revision > 0`,
    ),
    rows: await db.query(
      `SELECT h.source_id || ':' || h.external_id AS key, h.source_id, h.tenant_id, h.revision, h.stamp, i.title
       FROM item_heads h LEFT JOIN items i USING (id)`,
    ),
    revisions: await db.query(
      `SELECT h.source_id || ':' || h.external_id AS key, h.source_id, h.external_id, r.seq, r.revision, r.stamp, r.replay,
              r.origin, r.title, r.kind
       FROM revisions r JOIN item_heads h ON h.id = r.item_id ORDER BY r.seq`,
    ),
    alerts: await db.query(
      `SELECT a.id, a.tenant_id AS tenant, a.source_id, r.url AS link, r.origin,
              jsonb_path_query_array(a.matches, '$[*].name') AS rules
       FROM alerts a JOIN revisions r USING (item_id, revision) WHERE held_reason IS NULL`,
    ),
  };
}
