import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { pythonWith } from "../python.ts";

export function timeFastfeedparser(paths: string[], rounds: number): { counts: number[]; seconds: number } {
  const python = pythonWith("fastfeedparser", "0.6.5");
  const script = fileURLToPath(new URL("time-fastfeedparser.py", import.meta.url));
  return JSON.parse(execFileSync(python, [script, String(rounds)], { input: JSON.stringify(paths), encoding: "utf8" }));
}
