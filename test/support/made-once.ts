import { hash } from "node:crypto";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A folder that `fill` makes once for each recipe, and that is then kept. */
export async function madeOnce(name, recipe, fill) {
  const folder = join(tmpdir(), `freshet-${name}-${process.getuid?.()}-${hash("sha256", recipe).slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  // Made aside and then moved, since test files run side by side.
  const draft = mkdtempSync(`${folder}-`);
  try {
    await fill(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}
