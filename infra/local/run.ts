import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Misconfigured } from "../runtime/errors.ts";

export function lastLines(text: string, count = 12): string {
  return text.trimEnd().split("\n").slice(-count).join("\n");
}

/** Runs a program to its end and gives what it printed. A failure carries the last of that. */
export function run(program: string, args: string[], options: SpawnOptions = {}): Promise<string> {
  return outputOf(spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options }));
}

export function outputOf(child: ChildProcess, onLine?: (line: string) => void): Promise<string> {
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    if (!input) continue;
    createInterface({ input }).on("line", (line) => {
      lines.push(line);
      onLine?.(line);
    });
  }
  const abandon = () => child.kill();
  process.once("exit", abandon);
  return new Promise<string>((resolve, reject) => {
    child.once("error", (cause) => reject(new Misconfigured(`Could not run ${child.spawnfile}: ${cause.message}`)));
    child.once("close", (code, signal) => {
      const output = lines.join("\n");
      if (code === 0) resolve(output);
      else reject(new Misconfigured(`${child.spawnfile} failed (${signal ?? `exit ${code}`}).\n${lastLines(output)}`));
    });
  }).finally(() => process.off("exit", abandon));
}
