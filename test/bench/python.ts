import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** A Python that has a peer, which is installed into a virtual environment in the user's cache the first time. */
export function pythonWith(name: string, version: string, ...alsoNeeded: string[]): string {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const environment = join(cache, "freshet", `${name}-${version}`);
  const python = join(environment, "bin", "python");
  const installed = join(environment, "installed");
  if (!existsSync(installed)) {
    execFileSync("python3", ["-m", "venv", environment]);
    execFileSync(python, ["-m", "pip", "install", "--quiet", `${name}==${version}`, ...alsoNeeded]);
    writeFileSync(installed, "");
  }
  return python;
}
