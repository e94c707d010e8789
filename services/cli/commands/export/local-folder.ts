import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathsIn, readJson, renameDurably } from "../../../../infra/local/files.ts";
import { tryLock } from "../../../../infra/local/lock.ts";
import { type Cursor, cursorOfName, describeOptions, nameOfCursor } from "../../../domain/export/cursor.ts";
import { type Folder, STATE_FOLDER } from "./folder.ts";

interface FirstCursor extends Omit<Cursor, "options"> {
  options: { format: string; tenant: string | null; sources: number[]; full_text: boolean };
}

/** Polars reads every file under a folder but the empty ones, so the cursor is an empty file's name. */
function keepCursorIn(state: string) {
  const find = () => pathsIn(state).find((path) => cursorOfName(basename(path)));
  function save(cursor: Cursor): void {
    const old = find() ?? join(state, "first");
    writeFileSync(old, "");
    renameDurably(old, join(state, nameOfCursor(cursor)));
  }
  // 0.1.0 kept it as JSON.
  const first = readJson<FirstCursor>(join(state, "cursor"));
  if (first) {
    const { sources: sourceIds, full_text: fullText, ...rest } = first.options;
    save({ ...first, options: describeOptions({ ...rest, dataset: "changes", sourceIds, fullText }) });
    rmSync(join(state, "cursor"));
  }
  return { cursor: cursorOfName(basename(find() ?? "")), save };
}

export async function openLocalFolder(path: string): Promise<Folder> {
  const state = join(path, STATE_FOLDER);
  mkdirSync(state, { recursive: true });
  const lock = await tryLock(state);
  if ("heldBy" in lock) throw new Error(`Another export (process ${lock.heldBy}) is writing to ${path}.`);
  const draftOf = (name: string) => join(state, `${name}.draft`);
  const putInPlace = ({ file }: Cursor) => renameDurably(draftOf(file), join(path, file));
  const dropDrafts = () => {
    for (const draft of pathsIn(state)) if (draft.endsWith(".draft")) rmSync(draft);
  };
  try {
    const { cursor, save } = keepCursorIn(state);
    // The cursor is saved before its file is put in place, and a run may have died between the two.
    if (cursor && existsSync(draftOf(cursor.file))) putInPlace(cursor);
    dropDrafts();
    return {
      address: resolve(path),
      isPartitioned: false,
      draft: draftOf("next"),
      cursor,
      holds: async (files) => pathsIn(path).some((file) => files.test(file)),
      async add(next) {
        renameDurably(draftOf("next"), draftOf(next.file));
        save(next);
        putInPlace(next);
      },
      close() {
        rmSync(draftOf("next"), { force: true });
        lock.release();
      },
    };
  } catch (error) {
    lock.release();
    throw error;
  }
}
