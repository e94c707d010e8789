import { alertsBearingOn } from "../../db/alerts/evidence.ts";
import { readFooting, saveVerdicts, shutOutMatchers } from "../../db/alerts/verdicts.ts";
import type { Database, Queryable } from "../../db/database.ts";
import { clustersOf } from "../domain/alerts/clusters.ts";
import { Ledger, type LedgerEntry } from "../domain/alerts/ledger.ts";
import { groupBy } from "../domain/keyed-lists.ts";
import { gatherEvidence } from "./gather-evidence.ts";
import { gatherRaised } from "./gather-raised.ts";
import type { Matched } from "./match-changes.ts";
import { noticeRenames } from "./notice-renames.ts";

type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

/** Decides on the changes as the tenant's alerts now stand, and stores nothing. */
async function judge(db: Queryable, tenantId: string, evidence: Evidence) {
  const footing = await readFooting(
    db,
    tenantId,
    evidence.changes.map(({ profile }) => profile.sourceId),
  );
  const there = new Set(footing.sourceIds);
  const changes = evidence.changes.filter(({ profile }) => there.has(profile.sourceId));
  const profiles = changes.map(({ profile }) => profile);
  const ledger = new Ledger(
    await alertsBearingOn(db, tenantId, profiles),
    evidence.earlierItems,
    await gatherRaised(db, tenantId, changes),
  );
  const made = changes.flatMap((change) => {
    const entry = ledger.enter(change, change.kinship);
    return entry ? { change, entry } : [];
  });
  return { ...footing, ledger, made, clusters: clustersOf(changes, ledger) };
}

/** Gives the entries that it stored, and those of the changes that another matcher has overtaken. */
async function save(db: Queryable, tenantId: string, judged: Awaited<ReturnType<typeof judge>>) {
  const overtaken = new Set((await saveVerdicts(db, tenantId, judged)).flatMap(({ changes }) => changes));
  return { added: judged.made.flatMap(({ change, entry }) => (overtaken.has(change) ? [] : entry)), overtaken };
}

async function raiseForTenant(db: Database, tenantId: string, evidence: Evidence): Promise<LedgerEntry[]> {
  const first = await judge(db, tenantId, evidence);
  // Before the alerts are stored, since after a crash those would leave nothing to notice.
  await noticeRenames(
    db,
    tenantId,
    first.made.flatMap(({ change, entry }) =>
      entry.heldReason && !entry.isEdit && change.past.length > 0 ? entry.profile : [],
    ),
  );
  let { added, overtaken } = await save(db, tenantId, first);
  for (let tried = evidence.changes; overtaken.size > 0; ) {
    const changes = tried.filter((change) => overtaken.has(change));
    const again = async (db: Queryable) => save(db, tenantId, await judge(db, tenantId, { ...evidence, changes }));
    // Trying beside the others for as long as that halves the rest costs at most twice the work, and starves nobody.
    const next =
      2 * changes.length <= tried.length
        ? await again(db)
        : await db.transaction((tx) => shutOutMatchers(tx, tenantId).then(() => again(tx)));
    [added, overtaken, tried] = [added.concat(next.added), next.overtaken, changes];
  }
  return added;
}

/** Records what the matches come to, and commits each alert with its deliveries. Doing it twice adds nothing. */
export async function raiseAlerts(db: Database, found: Matched[], maxAgeMs: number): Promise<LedgerEntry[]> {
  const inOrder = found.toSorted((a, b) => a.change.seq - b.change.seq);
  const added = [];
  for (const [tenantId, own] of groupBy(inOrder, ({ change }) => change.tenant))
    added.push(await raiseForTenant(db, tenantId, await gatherEvidence(db, own, maxAgeMs)));
  return added.flat();
}
