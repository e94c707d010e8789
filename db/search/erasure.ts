// An erasure cannot wait for its entries to be shed, so it rewrites each segment that has one, dead or not.
// It comes here last: with the index locked, it must not wait for a row that another erasure holds.
import { findEntries } from "../../services/domain/search/entries.ts";
import type { IndexView } from "../../services/domain/search/stored-segment.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { rewrite } from "./rewriting.ts";
import { lockIndex } from "./segments.ts";
import { settle } from "./settling.ts";
import { viewIndex } from "./view.ts";

/** Every segment that was there at the call is settled in it. */
async function lockedView(tx: Queryable, tenantId: string): Promise<IndexView> {
  await lockIndex(tx, tenantId, "wait");
  while (await settle(tx, tenantId));
  return viewIndex(tx, tenantId);
}

/** Call it in a transaction, once the source can gain no more items. */
export async function eraseFromIndex(tx: Queryable, sourceId: number): Promise<void> {
  const [source] = await tx.query<{ tenant_id: string }>("SELECT tenant_id FROM sources WHERE id = $1", [sourceId]);
  if (!source) return;
  const view = await lockedView(tx, source.tenant_id);
  const rows = await tx.query<{ id: string }>(
    "SELECT id FROM search_segments WHERE tenant_id = $1 AND $2 = ANY(source_ids)",
    [source.tenant_id, sourceId],
  );
  const holders = new Set(rows.map(({ id }) => id));
  for (const segment of view.segments.filter(({ id }) => holders.has(id))) {
    await rewrite(tx, source.tenant_id, view, [segment], (item) => item.sourceId === sourceId);
  }
}

/** The same for some items, while their heads are still there and cannot change. */
export async function eraseItemsFromIndex(tx: Queryable, itemIds: number[]): Promise<void> {
  const tenants = await tx.query<{ tenant_id: string; ids: number[] }>(
    "SELECT tenant_id, json_agg(id) AS ids FROM item_heads WHERE id = ANY($1) GROUP BY tenant_id ORDER BY tenant_id",
    [bigintArray(itemIds)],
  );
  for (const { tenant_id, ids } of tenants) {
    const [view, gone] = [await lockedView(tx, tenant_id), new Set(ids)];
    const entries = await findEntries(view, view.segments, gone);
    for (const segment of new Set(entries.map(({ holder }) => holder.segment))) {
      await rewrite(tx, tenant_id, view, [segment], ({ id }) => gone.has(id));
    }
  }
}
