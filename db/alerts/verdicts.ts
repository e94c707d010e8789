// How matchers add to one tenant's alerts side by side. The function save_verdicts, in the migrations, does the writing.
import type { Cluster } from "../../services/domain/alerts/clusters.ts";
import type { ItemProfile } from "../../services/domain/alerts/item-profile.ts";
import type { Ledger, LedgerEntry } from "../../services/domain/alerts/ledger.ts";
import { channelsOf } from "../../services/domain/rules/rule.ts";
import { bigintArray } from "../columns.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { linkKeysOf } from "./link-keys.ts";

/** The advisory locks that save_verdicts takes for a tenant: it shares the gate, and has the turn to itself. */
export const ALERT_LOCKS = { gate: 728314510, turn: 728314511 };

/** Makes the transaction the only one that writes the tenant's alerts. Call it before locking a source. */
export async function shutOutMatchers(tx: Queryable, tenantId: string): Promise<void> {
  await tx.query("SELECT pg_advisory_xact_lock($1, hashtext($2))", [ALERT_LOCKS.gate, tenantId]);
}

/** Has every verdict that is not stored yet judged again. The transaction must have shut the matchers out. */
export async function voidVerdicts(tx: Queryable, tenantId: string): Promise<void> {
  await tx.query("SELECT record_alert_commit($1, NULL)", [tenantId]);
}

export interface Footing {
  /** The number of the tenant's latest commit. */
  seen: number;
  /** Those of the sources that are still there. */
  sourceIds: number[];
}

/** To be read before the alerts that verdicts will rest on. */
export async function readFooting(db: Queryable, tenantId: string, sourceIds: number[]): Promise<Footing> {
  return onlyRow(
    await db.query<Footing>(
      `SELECT last_alert_commit($1) AS seen,
              to_json(ARRAY(SELECT id FROM sources WHERE id = ANY($2) AND state IN ('active', 'paused'))) AS "sourceIds"`,
      [tenantId, bigintArray([...new Set(sourceIds)])],
    ),
  );
}

function rowOf(tenantId: string, { changed, raised }: Ledger, entry: LedgerEntry) {
  const rules = changed.get(entry) ?? [];
  return {
    id: entry.id,
    item_id: entry.profile.itemId,
    revision: entry.profile.revision,
    source_id: entry.profile.sourceId,
    is_edit: entry.isEdit,
    link_key: linkKeysOf(tenantId, entry.profile)[0],
    matches: entry.matches,
    held_reason: entry.heldReason,
    same_as_item_id: entry.sameAsItemId,
    withheld: entry.withheld,
    signature: raised.get(entry),
    channel_ids: rules.length > 0 ? channelsOf(rules) : [],
  };
}

/** Two arrays of one length: the place of a key's set, and the key. */
function keyColumns(sets: Set<number>[]): Buffer[] {
  const places: number[] = [];
  const keys: number[] = [];
  for (const [place, set] of sets.entries()) {
    for (const key of set) {
      places.push(place);
      keys.push(key);
    }
  }
  return [bigintArray(places), bigintArray(keys)];
}

/**
 * Commits a ledger's new and amended alerts, with their deliveries and signatures, but for the clusters that another commit
 * has overtaken. It returns those.
 */
export async function saveVerdicts<Change extends { profile: ItemProfile }>(
  db: Queryable,
  tenantId: string,
  { seen, sourceIds, ledger, clusters }: Footing & { ledger: Ledger; clusters: Cluster<Change>[] },
): Promise<Cluster<Change>[]> {
  const entries = [...ledger.changed.keys()];
  const liveItemIds = [
    ...clusters.flatMap(({ changes }) =>
      changes.flatMap(({ profile }) => (profile.revision > 1 ? profile.itemId : [])),
    ),
    ...entries.flatMap(({ heldReason, withheld, sameAsItemId }) => ((heldReason ?? withheld) && sameAsItemId) ?? []),
  ];
  if (entries.length + liveItemIds.length === 0) return [];
  const places = new Map(clusters.flatMap((cluster, place) => cluster.entries.map((entry) => [entry, place] as const)));
  const lost = await db.query<{ place: number }>(
    "SELECT DISTINCT unnest(save_verdicts($1, $2, $3, $4, $5, $6, $7, $8, $9)) AS place",
    [
      tenantId,
      seen,
      bigintArray(sourceIds),
      JSON.stringify(entries.map((entry) => ({ cluster: places.get(entry), ...rowOf(tenantId, ledger, entry) }))),
      ...keyColumns(clusters.map(({ readKeys }) => readKeys)),
      ...keyColumns(clusters.map(({ changedKeys }) => changedKeys)),
      bigintArray(liveItemIds),
    ],
  );
  return lost.flatMap(({ place }) => clusters[place] ?? []);
}
