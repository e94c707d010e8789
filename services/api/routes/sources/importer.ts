import type { Queryable } from "../../../../db/database.ts";
import { holdQuotas, readUsage } from "../../../../db/quotas/quotas.ts";
import {
  confirmImport,
  createImport,
  finishPreview,
  getImport,
  type Import,
  importNextBatch,
  insertImportItems,
  lockRunningImport,
  type NewImportItem,
  type RunningImport,
  setImportStatus,
  tidyImports,
} from "../../../../db/sources/imports.ts";
import { messageOf, sortError } from "../../../../infra/runtime/errors.ts";
import { type Loop, startLoop } from "../../../../infra/runtime/loop.ts";
import { isTurnOver, takeTurn } from "../../../../infra/runtime/turns.ts";
import { maskSecrets } from "../../../../schemas/address-secrets.ts";
import { toUtf8 } from "../../../domain/feed/encoding.ts";
import { FeedError } from "../../../domain/feed/index.ts";
import { refuseExcess } from "../../../domain/quotas/quotas.ts";
import { createImportPlanner, type PlannedItem } from "../../../domain/sources/import-plan.ts";
import { ListError } from "../../../domain/sources/outline.ts";
import { readSubscriptionList } from "../../../domain/sources/subscription-list.ts";
import type { Context } from "../../../runtime/context.ts";
import { Problem } from "../../problem.ts";
import { announceSourceChanges, sealJson } from "./changes.ts";

async function planFile(context: Context, tenantId: string, bytes: Buffer): Promise<NewImportItem[]> {
  const outlines = readSubscriptionList(toUtf8({ bytes, contentType: null }).toString());
  const plan = createImportPlanner((url) => context.http.refusalOf(url)?.message);
  const planned: PlannedItem[] = [];
  for (const outline of outlines) {
    planned.push(plan(outline));
    if (isTurnOver()) await takeTurn();
  }
  if (planned.every((item) => item.status === "invalid")) {
    throw new ListError(
      `The file lists no address that can be used. The first, "${planned[0]?.url}": ${planned[0]?.error}`,
    );
  }
  function addressOf({ status, url }: Omit<PlannedItem, "basicAuth">) {
    const sealed = status === "new" && maskSecrets(url) !== url ? context.secrets.seal(tenantId, url) : undefined;
    return { url: maskSecrets(url), url_sealed: sealed?.toString("base64") };
  }
  return planned.map(({ basicAuth, ...item }, index) => ({
    ...item,
    ...addressOf(item),
    position: index + 1,
    basic_auth_sealed: sealJson(context, tenantId, item.status === "new" ? basicAuth : null)?.toString("base64"),
  }));
}

/** Reads a file into a preview. The file itself is not kept, since its addresses may hold passwords. */
export async function previewImport(context: Context, tenantId: string, bytes: Buffer): Promise<Import> {
  const { db } = context;
  const { id } = await createImport(db, tenantId);
  try {
    await setImportStatus(db, id, "parsing");
    await insertImportItems(db, tenantId, id, await planFile(context, tenantId, bytes));
    return await finishPreview(db, id);
  } catch (error) {
    const isTheFiles = error instanceof ListError || error instanceof FeedError;
    await setImportStatus(db, id, isTheFiles ? "failed_validation" : "failed", messageOf(error));
    throw isTheFiles ? new Problem(422, error.message, { import_id: id }) : error;
  }
}

/** An import that would not fit is refused whole, and stays a preview. */
export async function confirmWithinQuota(tx: Queryable, tenantId: string, id: number, state: "active" | "paused") {
  const { limits } = await holdQuotas(tx, tenantId);
  const preview = await getImport(tx, tenantId, id);
  if (preview?.status !== "preview_ready") return;
  const { sources } = await readUsage(tx, tenantId, ["sources"]);
  refuseExcess(limits, "sources", sources, sources + preview.new_items);
  await confirmImport(tx, tenantId, id, state);
}

/** Other sources may have taken the room since. The import then fails, and keeps its earlier batches. */
async function importWithinQuota(tx: Queryable, running: RunningImport): Promise<void> {
  const quotas = await holdQuotas(tx, running.tenant_id);
  const imported = async () => (await getImport(tx, running.tenant_id, running.id))?.imported_items;
  const before = await imported();
  await importNextBatch(tx, running);
  if ((await imported()) !== before) await quotas.check(["sources"]);
}

/** Works through confirmed imports, a batch to a transaction, so that any copy of the API can carry one on. */
export function startImporter(context: Context): Loop {
  const { db } = context;
  return startLoop(context, {
    idleMs: 10_000,
    async step() {
      let id: number | undefined;
      try {
        await db.transaction(async (tx) => {
          const running = await lockRunningImport(tx);
          id = running?.id;
          await (running ? importWithinQuota(tx, running) : tidyImports(tx));
        });
      } catch (error) {
        if (id === undefined || sortError(error) !== "dead-letter") throw error;
        await setImportStatus(db, id, "failed", messageOf(error));
      }
      if (id !== undefined) announceSourceChanges(context);
      return id !== undefined;
    },
  });
}
