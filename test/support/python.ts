import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "./programs.ts";

const run = promisify(execFile);

/** The interpreter of a virtual environment that has these pinned packages. It is made once and kept. */
export async function python(packages: string[]): Promise<string> {
  const folder = join(
    tmpdir(),
    `freshet-python-${process.getuid?.()}-${hash("sha256", packages.join(" ")).slice(0, 12)}`,
  );
  if (!existsSync(folder)) {
    // Made aside and then moved, since test files run side by side.
    const draft = mkdtempSync(`${folder}-`);
    try {
      await run(findProgram("python3"), ["-m", "venv", draft]);
      await run(join(draft, "bin/python"), ["-m", "pip", "install", "--quiet", ...packages]);
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return join(folder, "bin/python");
}
