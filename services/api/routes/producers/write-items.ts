import type { Queryable } from "../../../../db/database.ts";
import type { NumberedChange } from "../../../../db/items/heads.ts";
import { storeItems } from "../../../../db/items/store.ts";
import { markSent, noteUnsent } from "../../../../db/producers/unsent.ts";
import { findEntries, findStandings, issueStamps, keyOf } from "../../../../db/producers/writes.ts";
import { holdSources } from "../../../../db/sources/hold.ts";
import type { Entry, Item } from "../../../../schemas/item.ts";
import { encodeItemRecord, type ItemRecord } from "../../../../schemas/item-record.ts";
import type { Condition } from "../../../../schemas/records.ts";
import type { OutgoingRecord } from "../../../../schemas/topics.ts";
import { mergedInto, omittedFrom, RowError, readRows, type TextField } from "../../../domain/producers/rows.ts";
import type { Context } from "../../../runtime/context.ts";

/** What to do with a row whose item is already stored. */
export type Resolution = "ignore" | "merge" | "refuse";

export interface Write {
  /** Without repeats. */
  items: Item[];
  stamps: Map<number, number>;
  /** Those that this write applied itself. The sink may have been quicker with the rest. */
  changes: NumberedChange[];
}

async function checkSources({ db }: Context, tenantId: string, entries: Entry[]): Promise<void> {
  const sources = await findStandings(db, [...new Set(entries.map(({ item }) => item.source_id))]);
  for (const [index, { item }] of entries.entries()) {
    const source = sources.get(item.source_id);
    if (source?.tenant_id !== tenantId || !source.is_present) {
      throw new RowError("42501", index, "source_id", `you have no source ${item.source_id}`);
    }
    if (source.type !== "external") {
      throw new RowError("42501", index, "source_id", `source ${source.id} is a feed, and not of type external`);
    }
  }
}

/** Of two rows for one item, the result is what it would be had they come in two requests. */
function withoutRepeats(entries: Entry[], resolution: Resolution): Entry[] {
  const byKey = new Map<string, Entry>();
  for (const entry of entries) {
    const key = keyOf(entry.item);
    if (resolution === "merge" || !byKey.has(key)) byKey.set(key, entry);
  }
  return [...byKey.values()];
}

function checkAllInserted(entries: Entry[], changes: NumberedChange[]): void {
  const inserted = new Set(changes.map(({ entry }) => entry));
  const index = entries.findIndex((entry) => !inserted.has(entry));
  if (index < 0) return;
  const reason = "the source already has this item; to skip such rows, send Prefer: resolution=ignore-duplicates";
  throw new RowError("23505", index, "external_id", reason);
}

export const recordOf = (entry: Entry, stamp: number, condition: Condition): ItemRecord => ({
  sourceId: entry.item.source_id,
  externalId: entry.item.external_id,
  entry,
  provenance: { observed_at: stamp, replay: 0, origin: "live", snapshot: null, ends_diff: false, condition },
});

/** Gives each row the fields that it leaves out, from the stored item or from an earlier row for it. */
async function filledIn(tx: Queryable, entries: Entry[], omitted: TextField[][]): Promise<Entry[]> {
  const latest = await findEntries(
    tx,
    entries.map(({ item }) => item),
  );
  return entries.map((entry, index) => {
    const key = keyOf(entry.item);
    const whole = mergedInto(latest.get(key), entry, omitted[index] ?? []);
    latest.set(key, whole);
    return whole;
  });
}

/** Puts a request's rows on the items topic, and stores them at once with the sink's own query. Throws `RowError`. */
export async function writeItems(
  context: Context,
  tenantId: string,
  rows: unknown[],
  resolution: Resolution,
): Promise<Write> {
  const { db, bus, nudges } = context;
  const entries = readRows(rows);
  await checkSources(context, tenantId, entries);
  const items = withoutRepeats(entries, resolution).map(({ item }) => item);
  const omitted = resolution === "merge" ? rows.map(omittedFrom) : [];
  const isPartial = omitted.some((fields) => fields.length > 0);

  async function prepare(queryable: Queryable) {
    const stamps = await issueStamps(queryable, items);
    const whole = withoutRepeats(isPartial ? await filledIn(queryable, entries, omitted) : entries, resolution);
    const condition = resolution === "merge" ? "always" : "if_absent";
    const records = whole.map((entry) => recordOf(entry, stamps.get(entry.item.source_id) ?? 0, condition));
    return { stamps, records, encoded: records.map((record) => encodeItemRecord(bus.codec, record)) };
  }

  async function announce(encoded: OutgoingRecord[], stored: Promise<NumberedChange[]>): Promise<NumberedChange[]> {
    nudges.emit("writing", { records: encoded, stored });
    const changes = await stored;
    nudges.emit("relay");
    nudges.emit("changes-stored");
    return changes;
  }

  const given = resolution === "merge" ? undefined : await prepare(db);
  if (given && resolution === "ignore") {
    const { stamps, records, encoded } = given;
    const stored = bus.send("items", encoded).then(() => db.transaction((tx) => storeItems(tx, records)));
    return { items, stamps, changes: await announce(encoded, stored) };
  }
  // These writes may depend on what is stored, and nothing can be taken back from the log, so here the log comes second.
  // A merge's stamps stay locked until the commit, so two merges into one item cannot lose each other's fields.
  const { stamps, encoded, changes } = await db.transaction(async (tx) => {
    // An erasure locks a source and then its stamp, so a transaction that takes stamps must do the same.
    if (!given)
      await holdSources(
        tx,
        items.map(({ source_id }) => source_id),
      );
    const prepared = given ?? (await prepare(tx));
    const changes = await storeItems(tx, prepared.records);
    if (resolution === "refuse") checkAllInserted(entries, changes);
    await noteUnsent(tx, changes);
    return { ...prepared, changes };
  });
  await announce(encoded, Promise.resolve(changes));
  await bus.send("items", encoded);
  if (changes[0]) await markSent(db, changes[0].seq);
  return { items, stamps, changes };
}
