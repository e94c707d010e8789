import { alertsBearingOn, contentUpTo, lastArrivals, neighboursOf } from "../../db/alerts/evidence.ts";
import { lockAlerts, saveLedger } from "../../db/alerts/write.ts";
import type { Database, Queryable } from "../../db/database.ts";
import { requeueSkipped } from "../../db/deliveries/enqueue.ts";
import { type NewNotice, raiseNotices } from "../../db/notices/notices.ts";
import { linkKeyOf } from "../domain/alerts/canonical-link.ts";
import { Neighbourhood, RENAMED_AT_ONCE } from "../domain/alerts/earlier-items.ts";
import { type Sighting, sightingOfEntry } from "../domain/alerts/item-profile.ts";
import { Ledger, type LedgerEntry, type MatchedChange } from "../domain/alerts/ledger.ts";
import { isOld } from "../domain/alerts/verdict.ts";
import { append } from "../domain/keyed-lists.ts";
import type { Matched } from "./match-changes.ts";

type Sighted = Matched & { sighting: Sighting };

function withSighting(found: Matched): Sighted {
  const { item_id: itemId, revision, observed_at: stamp } = found.change;
  return { ...found, sighting: sightingOfEntry(found.entry, { itemId, revision, stamp }) };
}

async function withHistory(
  db: Queryable,
  found: Sighted[],
  neighbourhood: Neighbourhood,
  maxAgeMs: number,
): Promise<MatchedChange[]> {
  const predecessors = neighbourhood.predecessorsOf(
    found.map(({ sighting }) => sighting).filter(({ revision }) => revision === 1),
  );
  const previous = await contentUpTo(
    db,
    found.map(({ sighting }) =>
      sighting.revision > 1 ? { itemId: sighting.itemId, revision: sighting.revision - 1 } : predecessors.get(sighting),
    ),
  );
  const aged = found.filter(({ change }) => isOld(change.published_at, change.committed_at, maxAgeMs));
  const arrivals = await lastArrivals(
    db,
    aged.map(({ change }) => ({ sourceId: change.source_id, before: change.committed_at })),
  );
  return found.map(({ change, entry, sighting, matched }, index) => ({
    entry,
    sighting,
    matched,
    previous: previous[index] ?? null,
    predecessor: predecessors.get(sighting),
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
  found: Sighted[],
  maxAgeMs: number,
): Promise<LedgerEntry[]> {
  const sightings = found.map(({ sighting }) => sighting);
  const neighbourhood = new Neighbourhood(await neighboursOf(db, sightings));
  const changes = await withHistory(db, found, neighbourhood, maxAgeMs);
  return db.transaction(async (tx) => {
    const titles = await lockAlerts(
      tx,
      tenantId,
      sightings.map(({ sourceId }) => sourceId),
    );
    const linkKeys = sightings.flatMap(({ link }) => (link === null ? [] : linkKeyOf(tenantId, link)));
    const ledger = new Ledger(
      await alertsBearingOn(
        tx,
        sightings.map(({ itemId }) => itemId),
        linkKeys,
      ),
      neighbourhood,
    );
    const added: LedgerEntry[] = [];
    const renamed = new Map<number, Sighting[]>();
    for (const change of changes.filter(({ sighting }) => titles.has(sighting.sourceId))) {
      const entry = ledger.enter(change);
      if (entry) added.push(entry);
      if (entry?.heldReason && change.predecessor) append(renamed, entry.sighting.sourceId, entry.sighting);
    }
    await saveLedger(tx, tenantId, ledger.changed);
    await requeueSkipped(tx, [
      ...sightings.flatMap(({ itemId, revision }) => (revision > 1 ? itemId : [])),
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
  const byTenant = new Map<string, Sighted[]>();
  for (const one of found.toSorted((a, b) => a.change.seq - b.change.seq))
    append(byTenant, one.change.tenant, withSighting(one));
  const added = [];
  for (const [tenantId, own] of byTenant) added.push(await raiseForTenant(db, tenantId, own, maxAgeMs));
  return added.flat();
}
