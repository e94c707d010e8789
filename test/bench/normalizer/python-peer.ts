import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const VERSION = "0.6.5";

/** Times fastfeedparser, installing it into a virtual environment in the user's cache the first time. */
export function timeFastfeedparser(paths: string[], rounds: number): { counts: number[]; seconds: number } {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const environment = join(cache, "freshet", `fastfeedparser-${VERSION}`);
  const python = join(environment, "bin", "python");
  const installed = join(environment, "installed");
  if (!existsSync(installed)) {
    execFileSync("python3", ["-m", "venv", environment]);
    execFileSync(python, ["-m", "pip", "install", "--quiet", `fastfeedparser==${VERSION}`]);
    writeFileSync(installed, "");
  }
  const script = fileURLToPath(new URL("time-fastfeedparser.py", import.meta.url));
  return JSON.parse(execFileSync(python, [script, String(rounds)], { input: JSON.stringify(paths), encoding: "utf8" }));
}
