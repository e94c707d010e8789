import { type ItemRecord, itemKey } from "../../schemas/item-record.ts";
import type { Condition } from "../../schemas/records.ts";
import { queueNewPages } from "../articles/enqueue.ts";
import { findArticles } from "../articles/read.ts";
import type { Queryable, Transaction } from "../database.ts";
import { type IndexedChange, indexItems } from "../search/indexing.ts";
import { type NumberedChange, type StoredChange, type TenantRecord, upsertHeads } from "./heads.ts";
import { besideOtherWriters, type Numbering } from "./numbering.ts";
import { advanceProgress } from "./progress.ts";
import { insertRevisions } from "./revisions.ts";

interface Round {
  condition: Condition;
  records: TenantRecord[];
}

/** One statement can touch a row only once, so each further version of an item goes in a later round. */
function inRounds(records: TenantRecord[]): Round[] {
  const rounds: Round[] = [];
  const lastRound = new Map<string, number>();
  for (const record of records) {
    const key = itemKey(record.sourceId, record.externalId);
    const { condition } = record.provenance;
    let index = (lastRound.get(key) ?? -1) + 1;
    while (index < rounds.length && rounds[index]?.condition !== condition) index++;
    const round = rounds[index] ?? { condition, records: [] };
    rounds[index] = round;
    round.records.push(record);
    lastRound.set(key, index);
  }
  return rounds;
}

interface Owner {
  id: number;
  tenant_id: string;
  full_text: boolean;
}

/** The lock makes an erasure of the source wait for this transaction. */
function lockSources(tx: Queryable, records: ItemRecord[]): Promise<Owner[]> {
  return tx.query<Owner>(
    "SELECT id, tenant_id, full_text FROM sources WHERE id = ANY($1) AND state IN ('active', 'paused') ORDER BY id FOR KEY SHARE",
    [[...new Set(records.map((record) => record.sourceId))]],
  );
}

function withTenants(sources: Owner[], records: ItemRecord[]): TenantRecord[] {
  const tenants = new Map(sources.map((source) => [source.id, source.tenant_id]));
  return records.flatMap(({ sourceId, externalId, entry, provenance, listing }) => {
    const tenantId = tenants.get(sourceId);
    return tenantId === undefined ? [] : { sourceId, externalId, entry, provenance, listing, tenantId };
  });
}

/** A query's words are looked for in one entry of the index, so an edit's entry must have the article's words too. */
async function withArticles(tx: Queryable, changes: StoredChange[]): Promise<IndexedChange[]> {
  const edited = changes.filter(({ entry, revision }) => entry && revision > 1).map(({ itemId }) => itemId);
  const articles = await findArticles(tx, edited);
  return articles.size === 0 ? changes : changes.map((change) => ({ ...change, article: articles.get(change.itemId) }));
}

async function queuePages(tx: Queryable, sources: Owner[], changes: StoredChange[]): Promise<void> {
  const withPages = new Set(sources.flatMap(({ id, full_text }) => (full_text ? id : [])));
  if (withPages.size === 0) return;
  await queueNewPages(
    tx,
    changes.filter(({ sourceId }) => withPages.has(sourceId)),
  );
}

/** Like `storeItems`, with the numbers from elsewhere. */
export async function applyRecords(tx: Queryable, records: ItemRecord[], take: Numbering): Promise<NumberedChange[]> {
  const sources = await lockSources(tx, records);
  const accepted = withTenants(sources, records);
  const rounds: StoredChange[][] = [];
  for (const round of inRounds(accepted)) rounds.push(await upsertHeads(tx, round.records, round.condition));
  const stored = rounds.flat();
  if (stored.length === 0) {
    if (accepted.some((record) => record.provenance.ends_diff)) await advanceProgress(tx, accepted, []);
    return [];
  }
  await indexItems(tx, await withArticles(tx, stored));
  await queuePages(tx, sources, stored);

  const { first, now } = await take(
    stored.length,
    sources.map(({ id }) => id),
  );
  const changes = stored.map((change, index) => Object.assign(change, { seq: first + index, committedAt: now }));
  await insertRevisions(
    tx,
    changes,
    changes.map((change) => change.seq),
    changes.map(() => now.getTime()),
  );
  await advanceProgress(tx, accepted, changes);
  return changes;
}

/**
 * Applies item records within the caller's transaction, which should commit straight afterwards, since later writers
 * cannot commit before it. Repeats, older versions and records of removed sources change nothing.
 */
export const storeItems = (tx: Transaction, records: ItemRecord[]) => applyRecords(tx, records, besideOtherWriters(tx));
