import type { OutlineSettings } from "../../services/domain/sources/outline.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { sourceAtKey } from "./sources.ts";

export const IMPORT_STATUSES = [
  "uploaded",
  "parsing",
  "preview_ready",
  "importing",
  "completed",
  "failed_validation",
  "failed",
] as const;
export const ITEM_STATUSES = ["new", "existing", "duplicate", "invalid", "imported", "failed"] as const;
type ImportStatus = (typeof IMPORT_STATUSES)[number];
type ItemStatus = (typeof ITEM_STATUSES)[number];

export interface Import extends Record<`${"total" | "noted" | ItemStatus}_items`, number> {
  id: number;
  status: ImportStatus;
  error: string | null;
  created_at: Date;
  completed_at: Date | null;
}

export interface ImportItem {
  position: number;
  status: ItemStatus;
  url: string;
  title: string | null;
  tags: string[];
  source_id: number | null;
  error: string | null;
  note: string | null;
}

export interface NewImportItem extends Omit<ImportItem, "source_id" | "note">, OutlineSettings {
  key: string | null;
  /** These two are in base64. */
  url_sealed: string | undefined;
  basic_auth_sealed: string | undefined;
}

const PAGE_SETTINGS = "full_text, article_selector, exclude_selector";
const BATCH = 5000;
const KEPT_DAYS = 7;

export async function createImport(db: Queryable, tenantId: string): Promise<Import> {
  return onlyRow(await db.query<Import>("INSERT INTO source_imports (tenant_id) VALUES ($1) RETURNING *", [tenantId]));
}

export async function setImportStatus(db: Queryable, id: number, status: ImportStatus, error?: string): Promise<void> {
  await db.query("UPDATE source_imports SET status = $2, error = $3 WHERE id = $1", [id, status, error]);
}

/** A new item whose address a live source has is stored as existing. */
export async function insertImportItems(
  db: Queryable,
  tenantId: string,
  id: number,
  items: NewImportItem[],
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH) {
    await db.query(
      `WITH given AS MATERIALIZED (
         SELECT *, (SELECT id FROM sources WHERE id = ${sourceAtKey("$1", "i.key")} AND state IN ('active', 'paused')) AS live_id
         FROM json_to_recordset($3)
           AS i (position int, status text, url text, url_sealed text, key text, title text, tags text[], basic_auth_sealed text, error text,
                 reader jsonb, mapping jsonb, "isPaused" boolean, note text,
                 full_text boolean, article_selector text, exclude_selector text))
       INSERT INTO source_import_items
         (tenant_id, import_id, position, status, source_id, url, url_sealed, url_key, title, tags, basic_auth_sealed, error,
          reader, mapping, is_paused, note, ${PAGE_SETTINGS})
       SELECT $1, $2, position, CASE WHEN status = 'new' AND live_id IS NOT NULL THEN 'existing' ELSE status END, live_id,
              url, decode(url_sealed, 'base64'), key, title, tags, CASE WHEN live_id IS NULL THEN decode(basic_auth_sealed, 'base64') END, error,
              reader, mapping, "isPaused" IS TRUE, CASE WHEN status = 'new' AND live_id IS NULL THEN note END,
              full_text IS TRUE, article_selector, exclude_selector
       FROM given`,
      [tenantId, id, JSON.stringify(items.slice(start, start + BATCH))],
    );
  }
}

export async function finishPreview(db: Queryable, id: number): Promise<Import> {
  const count = (status: ItemStatus) => `count(*) FILTER (WHERE status = '${status}')`;
  const rows = await db.query<Import>(
    `UPDATE source_imports SET status = 'preview_ready', (total_items, new_items, existing_items, duplicate_items, invalid_items, noted_items) =
       (SELECT count(*), ${count("new")}, ${count("existing")}, ${count("duplicate")}, ${count("invalid")}, count(note)
        FROM source_import_items WHERE import_id = $1)
     WHERE id = $1 RETURNING *`,
    [id],
  );
  return onlyRow(rows);
}

export async function confirmImport(
  db: Queryable,
  tenantId: string,
  id: number,
  state: "active" | "paused",
): Promise<void> {
  await db.query(
    `UPDATE source_imports SET status = 'importing', source_state = $3
     WHERE tenant_id = $1 AND id = $2 AND status = 'preview_ready'`,
    [tenantId, id, state],
  );
}

export interface RunningImport {
  id: number;
  tenant_id: string;
  source_state: string;
  done_position: number;
}

/** The one that has got least far, so that a small import does not wait for a large one. */
export async function lockRunningImport(tx: Queryable): Promise<RunningImport | undefined> {
  const [running] = await tx.query<RunningImport>(
    "SELECT * FROM source_imports WHERE status = 'importing' ORDER BY done_position, id LIMIT 1 FOR UPDATE SKIP LOCKED",
  );
  return running;
}

/** Adds or revives the sources of the next items. One that somebody added since the preview counts as existing. */
export async function importNextBatch(tx: Queryable, running: RunningImport): Promise<void> {
  await tx.query(
    `WITH batch AS MATERIALIZED (
       SELECT i.*, ${sourceAtKey("$2", "i.url_key")} AS known_id, CASE WHEN is_paused THEN 'paused' ELSE $3 END AS state
       FROM source_import_items i
       WHERE import_id = $1 AND position > $4 AND position <= $4 + ${BATCH} AND status = 'new'
     ), added AS (
       INSERT INTO sources AS s (tenant_id, url, url_sealed, url_key, title, tags, state, reader, mapping, ${PAGE_SETTINGS})
       SELECT $2, url, url_sealed, url_key, title, tags, state, reader, mapping, ${PAGE_SETTINGS}
       FROM batch WHERE known_id IS NULL ORDER BY position
       ON CONFLICT DO NOTHING RETURNING id, url_key
     ), revived AS (
       UPDATE sources s SET state = b.state, title = b.title, tags = b.tags,
         reader = coalesce(b.reader, s.reader), mapping = coalesce(b.mapping, s.mapping),
         (${PAGE_SETTINGS}) = (b.full_text, b.article_selector, b.exclude_selector),
         url = CASE WHEN s.url_key = b.url_key THEN b.url ELSE s.url END,
         url_sealed = CASE WHEN s.url_key = b.url_key THEN b.url_sealed ELSE s.url_sealed END
       FROM batch b WHERE s.id = b.known_id AND s.id = ANY (ARRAY(SELECT known_id FROM batch)) AND s.state = 'removed'
       RETURNING s.id, b.url_key
     ), judged AS MATERIALIZED (
       SELECT position, url_key, basic_auth_sealed, coalesce(id, known_id) AS source_id,
              CASE WHEN id IS NOT NULL THEN 'imported'
                   WHEN (SELECT state FROM sources WHERE id = known_id) = 'erased' THEN 'failed'
                   ELSE 'existing' END AS status
       FROM batch FULL JOIN (TABLE added UNION ALL TABLE revived) made USING (url_key)
     ), secrets AS (
       INSERT INTO source_secrets (source_id, tenant_id, basic_auth_sealed)
       SELECT source_id, $2, basic_auth_sealed FROM judged j
       WHERE status = 'imported' AND basic_auth_sealed IS NOT NULL
         AND NOT EXISTS (SELECT FROM sources WHERE id = j.source_id AND url_key <> j.url_key)
       ON CONFLICT DO NOTHING
     ), marked AS (
       -- Every row conflicts. Unlike an UPDATE's join, this is a look-up by key however stale the statistics are.
       INSERT INTO source_import_items AS i (import_id, position, tenant_id, status, source_id, url, url_key, tags)
       SELECT $1, position, $2, status, source_id, '', url_key, '{}' FROM judged
       ON CONFLICT (import_id, position) DO UPDATE SET
         status = excluded.status, source_id = excluded.source_id, basic_auth_sealed = NULL, url_sealed = NULL,
         error = CASE WHEN excluded.status = 'failed' THEN 'A source with this address is being erased' END
     ), counted AS (
       SELECT count(*) FILTER (WHERE status = 'imported') AS imported, count(*) FILTER (WHERE status = 'failed') AS failed,
              count(*) FILTER (WHERE status = 'existing') AS existing FROM judged
     )
     UPDATE source_imports SET
       imported_items = imported_items + imported, failed_items = failed_items + failed,
       existing_items = existing_items + existing, new_items = new_items - existing, done_position = $4 + ${BATCH},
       status = CASE WHEN $4 + ${BATCH} >= total_items THEN 'completed' ELSE status END,
       completed_at = CASE WHEN $4 + ${BATCH} >= total_items THEN now() END
     FROM counted WHERE id = $1`,
    [running.id, running.tenant_id, running.source_state, running.done_position],
  );
}

/** Drops old imports, and fails those whose server stopped while it was reading the file. */
export async function tidyImports(db: Queryable): Promise<void> {
  await db.query(
    `WITH old AS (
       DELETE FROM source_imports WHERE created_at < now() - interval '${KEPT_DAYS} days' AND status <> 'importing' RETURNING id)
     DELETE FROM source_import_items WHERE import_id = ANY (ARRAY(TABLE old))`,
  );
  await db.query(
    `UPDATE source_imports SET status = 'failed', error = 'The server stopped while it was reading the file'
     WHERE status IN ('uploaded', 'parsing') AND created_at < now() - interval '10 minutes'`,
  );
}

export async function getImport(db: Queryable, tenantId: string, id: number): Promise<Import | undefined> {
  return (await db.query<Import>("SELECT * FROM source_imports WHERE tenant_id = $1 AND id = $2", [tenantId, id]))[0];
}

export function listImports(db: Queryable, tenantId: string, beforeId: number, limit: number): Promise<Import[]> {
  return db.query<Import>("SELECT * FROM source_imports WHERE tenant_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3", [
    tenantId,
    beforeId,
    limit,
  ]);
}

export function listImportItems(
  db: Queryable,
  id: number,
  { status, noted }: { status?: ItemStatus; noted?: boolean },
  after: number,
  limit: number,
): Promise<ImportItem[]> {
  return db.query<ImportItem>(
    `SELECT position, status, url, title, tags, source_id, error, note FROM source_import_items
     WHERE import_id = $1 AND ($2::text IS NULL OR status = $2) AND ($5::boolean IS NULL OR (note IS NOT NULL) = $5)
       AND position > $3 ORDER BY position LIMIT $4`,
    [id, status, after, limit, noted],
  );
}
