import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** Call it at the top of a test file. It gives a maker of folders, which are removed after the file's last test. */
export function temporaryFolders(): () => string {
  // Mode 0700, a space and letters outside ASCII: all that a home folder may have.
  const parent = mkdtempSync(join(tmpdir(), "freshet tést "));
  afterAll(() => rmSync(parent, { recursive: true, force: true }));
  return () => mkdtempSync(join(parent, "case "));
}
