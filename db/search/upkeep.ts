import { FORMAT } from "../../services/domain/search/format.ts";
import { dueForMerge } from "../../services/domain/search/tiers.ts";
import type { Queryable } from "../database.ts";
import { rebuildSome, retireOldFormats } from "./rebuild.ts";
import { rewrite } from "./rewriting.ts";
import { type IfLocked, lockIndex } from "./segments.ts";
import { settle } from "./settling.ts";
import { viewIndex } from "./view.ts";

export async function tenantsToTend(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ tenant_id: string }>(
    "SELECT DISTINCT tenant_id FROM search_segments WHERE replaces IS NOT NULL OR rebuilt_to IS NOT NULL OR format < $1",
    [FORMAT],
  );
  return rows.map(({ tenant_id }) => tenant_id);
}

export interface Tended {
  hasMore: boolean;
  /** How many items a rebuild passed; null if none is under way. */
  rebuilt: number | null;
}

/** Takes one step of each kind of upkeep that is due in a tenant's index. */
export async function tendIndex(tx: Queryable, tenantId: string, ifLocked: IfLocked): Promise<Tended> {
  if (!(await lockIndex(tx, tenantId, ifLocked))) return { hasMore: false, rebuilt: null };
  await retireOldFormats(tx, tenantId);
  const hasUnsettled = await settle(tx, tenantId);
  const view = await viewIndex(tx, tenantId);
  const due = dueForMerge(
    view.segments.filter(({ isSettled, rebuiltTo, format }) => isSettled && rebuiltTo === null && format === FORMAT),
  );
  if (due.length > 0) await rewrite(tx, tenantId, view, due);
  const rebuilt = await rebuildSome(tx, tenantId, view);
  return { hasMore: hasUnsettled || due.length > 0 || rebuilt !== null, rebuilt };
}

/** Takes steps until no rebuild is under way, and yields how many items each passed. */
export async function* tendToTheEnd(step: () => Promise<Tended>): AsyncGenerator<number> {
  for (let { rebuilt } = await step(); rebuilt !== null; { rebuilt } = await step()) yield rebuilt;
}
