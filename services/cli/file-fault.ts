import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../../infra/runtime/errors.ts";

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "This is a folder; name a file in it.",
  EACCES: "There is no permission to read the file.",
};

/** Why a file could not be read, if it is for a reason that the user can mend. */
export function fileFault(error: unknown): string | undefined {
  return FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ""];
}

/** A file that the user has named, or standard input for `-`. */
export function readNamedFile(path: string): Promise<Buffer> {
  return (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error) => {
    throw new Error(`${path}: ${fileFault(error) ?? messageOf(error)}`);
  });
}
