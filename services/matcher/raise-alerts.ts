import { alertsBearingOn, contentUpTo, earlierItemsLike, lastArrivals } from "../../db/alerts/evidence.ts";
import { lockAlerts, saveLedger } from "../../db/alerts/write.ts";
import type { Database, Queryable } from "../../db/database.ts";
import { requeueSkipped } from "../../db/deliveries/enqueue.ts";
import { type NewNotice, raiseNotices } from "../../db/notices/notices.ts";
import { linkKeyOf } from "../domain/alerts/canonical-link.ts";
import { EarlierItems, RENAMED_AT_ONCE } from "../domain/alerts/earlier-items.ts";
import { type ItemProfile, profileOfEntry } from "../domain/alerts/item-profile.ts";
import { Ledger, type LedgerEntry, type MatchedChange } from "../domain/alerts/ledger.ts";
import { isOld } from "../domain/alerts/verdict.ts";
import { append } from "../domain/keyed-lists.ts";
import type { Matched } from "./match-changes.ts";

type Profiled = Matched & { profile: ItemProfile };

function withProfile(found: Matched): Profiled {
  const { item_id: itemId, revision, observed_at: stamp } = found.change;
  return { ...found, profile: profileOfEntry(found.entry, { itemId, revision, stamp }) };
}

async function withHistory(
  db: Queryable,
  found: Profiled[],
  earlierItems: EarlierItems,
  maxAgeMs: number,
): Promise<MatchedChange[]> {
  const predecessors = earlierItems.predecessorsOf(
    found.map(({ profile }) => profile).filter(({ revision }) => revision === 1),
  );
  const previous = await contentUpTo(
    db,
    found.map(({ profile }) =>
      profile.revision > 1 ? { itemId: profile.itemId, revision: profile.revision - 1 } : predecessors.get(profile),
    ),
  );
  const aged = found.filter(({ change }) => isOld(change.published_at, change.committed_at, maxAgeMs));
  const arrivals = await lastArrivals(
    db,
    aged.map(({ change }) => ({ sourceId: change.source_id, before: change.committed_at })),
  );
  return found.map(({ change, entry, profile, matched }, index) => ({
    entry,
    profile,
    matched,
    previous: previous[index] ?? null,
    predecessor: predecessors.get(profile),
    isOld: isOld(change.published_at, arrivals.get(change.source_id) ?? Number.NEGATIVE_INFINITY, maxAgeMs),
  }));
}

function renameNotice(tenantId: string, sourceId: number, title: string, stamp: number): NewNotice {
  return {
    tenantId,
    sourceId,
    kind: "ids_renamed",
    dedupeKey: `ids_renamed:${sourceId}:${new Date(stamp / 1000).toISOString().slice(0, 10)}`,
    message: `${title} gave new ids to items that it had already published, so they were held back. "freshet alerts --held" lists them.`,
  };
}

async function raiseForTenant(
  db: Database,
  tenantId: string,
  found: Profiled[],
  maxAgeMs: number,
): Promise<LedgerEntry[]> {
  const profiles = found.map(({ profile }) => profile);
  const earlierItems = new EarlierItems(await earlierItemsLike(db, profiles));
  const changes = await withHistory(db, found, earlierItems, maxAgeMs);
  return db.transaction(async (tx) => {
    const titles = await lockAlerts(
      tx,
      tenantId,
      profiles.map(({ sourceId }) => sourceId),
    );
    const linkKeys = profiles.flatMap(({ link }) => (link === null ? [] : linkKeyOf(tenantId, link)));
    const ledger = new Ledger(
      await alertsBearingOn(
        tx,
        profiles.map(({ itemId }) => itemId),
        linkKeys,
      ),
      earlierItems,
    );
    const added: LedgerEntry[] = [];
    const renamed = new Map<number, ItemProfile[]>();
    for (const change of changes.filter(({ profile }) => titles.has(profile.sourceId))) {
      const entry = ledger.enter(change);
      if (entry) added.push(entry);
      if (entry?.heldReason && change.predecessor) append(renamed, entry.profile.sourceId, entry.profile);
    }
    await saveLedger(tx, tenantId, ledger.changed);
    await requeueSkipped(tx, [
      ...profiles.flatMap(({ itemId, revision }) => (revision > 1 ? itemId : [])),
      ...added.flatMap(({ heldReason, sameAsItemId }) => (heldReason && sameAsItemId) ?? []),
    ]);
    const notices = [...titles].flatMap(([sourceId, title]) => {
      const last = renamed.get(sourceId)?.[RENAMED_AT_ONCE - 1];
      return last ? renameNotice(tenantId, sourceId, title, last.stamp) : [];
    });
    await raiseNotices(tx, notices);
    return added;
  });
}

/** Records what the matches come to, and commits each alert with its deliveries. Doing it twice adds nothing. */
export async function raiseAlerts(db: Database, found: Matched[], maxAgeMs: number): Promise<LedgerEntry[]> {
  const byTenant = new Map<string, Profiled[]>();
  for (const one of found.toSorted((a, b) => a.change.seq - b.change.seq))
    append(byTenant, one.change.tenant, withProfile(one));
  const added = [];
  for (const [tenantId, own] of byTenant) added.push(await raiseForTenant(db, tenantId, own, maxAgeMs));
  return added.flat();
}
