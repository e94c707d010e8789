import type { Cursor } from "../../../domain/export/cursor.ts";

/** What `--dir` names, for one run. */
export interface Folder {
  /** The same in every run. */
  address: string;
  /** Whether each day's rows go in a folder of their own. */
  isPartitioned: boolean;
  /** A path of this machine at which to write the next file. */
  draft: string;
  cursor: Cursor | undefined;
  /** Set if a run died before the cursor's file was in place: the position after which that file begins. */
  unfinishedAfter?: number;
  holds(files: RegExp): Promise<boolean>;
  /** Makes the draft the cursor's file, whose rows begin after the position `after`, and saves the cursor. */
  add(cursor: Cursor, after: number): Promise<void>;
  close(): void;
}

// Readers of a folder of data files pass over names that begin with a dot.
export const STATE_FOLDER = ".freshet";
