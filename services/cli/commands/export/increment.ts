// `export changes --dir`: each run adds one file with the changes since the last. Change numbers commit in order, so
// whatever a run does not see has a higher number than all that it does.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openDatabase } from "../../../../db/database.ts";
import { findChange, type Selection } from "../../../../db/export/datasets.ts";
import { pathsIn, readJson, renameDurably, writePrivateJson } from "../../../../infra/local/files.ts";
import { tryLock } from "../../../../infra/local/lock.ts";
import type { Format } from "./formats.ts";
import { writeDraft } from "./write.ts";

interface Cursor {
  seq: number;
  /** Tells this change from another that a restored or different database has under its number. */
  committed_at: number;
  /** The file that ends with it. */
  file: string;
  options: object;
}

// Readers of a folder of data files pass over names that begin with a dot.
const STATE_FOLDER = ".freshet";
const DATA_FILE = /changes-\d{4}-\d\d-\d\d-\d+\.\w+$/;

async function assertContinues(databaseUrl: string, cursor: Cursor, options: object, folder: string): Promise<void> {
  if (!isDeepStrictEqual(cursor.options, options)) {
    throw new Error(
      `${folder} was begun with other options: ${JSON.stringify(cursor.options)}. Use those, or a new folder.`,
    );
  }
  const db = openDatabase(databaseUrl);
  const { last_seq, committed_at } = await findChange(db, cursor.seq).finally(db.close);
  if (last_seq < cursor.seq || (committed_at && committed_at.getTime() !== cursor.committed_at)) {
    throw new Error(
      `${folder} ends with a change ${cursor.seq} that this database does not have. ` +
        "If the database was restored, run `freshet rebuild`; otherwise export to a new folder.",
    );
  }
}

async function addFile(databaseUrl: string, selection: Selection, format: Format, folder: string, signal: AbortSignal) {
  const cursorFile = join(folder, STATE_FOLDER, "cursor");
  const draftOf = (name: string) => join(folder, STATE_FOLDER, `${name}.draft`);
  const { tenant = null, sourceIds = [], fullText } = selection;
  const options = { format, tenant, sources: sourceIds.toSorted((a, b) => a - b), full_text: fullText };

  const cursor = readJson<Cursor>(cursorFile);
  if (cursor) {
    // The cursor is saved before its file is put in place, and a run may have died between the two.
    if (existsSync(draftOf(cursor.file))) renameDurably(draftOf(cursor.file), join(folder, cursor.file));
    await assertContinues(databaseUrl, cursor, options, folder);
  } else if (pathsIn(folder).some((path) => DATA_FILE.test(path))) {
    throw new Error(`${folder} holds exported changes but not their cursor, ${STATE_FOLDER}/cursor. Use a new folder.`);
  }

  const draft = draftOf("next");
  const { rows, last } = await writeDraft(
    databaseUrl,
    { ...selection, afterSeq: cursor?.seq ?? 0 },
    format,
    draft,
    signal,
  );
  if (!last) {
    rmSync(draft);
    return { rows, file: null };
  }
  const file = `changes-${new Date().toISOString().slice(0, 10)}-${String(last.seq).padStart(15, "0")}.${format}`;
  renameDurably(draft, draftOf(file));
  writePrivateJson(cursorFile, { seq: last.seq, committed_at: last.committed_at, file, options });
  renameDurably(draftOf(file), join(folder, file));
  return { rows, file: join(folder, file) };
}

export async function exportIncrement(
  databaseUrl: string,
  selection: Selection,
  format: Format,
  folder: string,
  signal: AbortSignal,
): Promise<{ rows: number; file: string | null }> {
  mkdirSync(join(folder, STATE_FOLDER), { recursive: true });
  const lock = await tryLock(join(folder, STATE_FOLDER));
  if ("heldBy" in lock) throw new Error(`Another export (process ${lock.heldBy}) is writing to ${folder}.`);
  return addFile(databaseUrl, selection, format, folder, signal).finally(lock.release);
}
