import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { madeOnce } from "./made-once.ts";
import { findProgram } from "./programs.ts";

const run = promisify(execFile);

/** The interpreter of a virtual environment that has these pinned packages. It is made once and kept. */
export async function python(packages: string[]): Promise<string> {
  const folder = await madeOnce("python", packages.join(" "), async (draft) => {
    await run(findProgram("python3"), ["-m", "venv", draft]);
    await run(join(draft, "bin/python"), ["-m", "pip", "install", "--quiet", ...packages]);
  });
  return join(folder, "bin/python");
}
