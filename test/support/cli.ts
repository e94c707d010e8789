import { spawn } from "node:child_process";
import { once } from "node:events";
import { packageFile } from "../../infra/runtime/package-root.ts";

/** The built CLI as a process of its own. `output` grows as it prints; `exited` gives `{code, stdout, stderr}`. */
export function spawnCli(
  args,
  env = {},
  { input = undefined as any, nodeOptions = [] as string[], detached = false, asInstalled = false } = {},
) {
  const { PATH, HOME } = process.env;
  const program = asInstalled && nodeOptions.length === 0 ? "/bin/sh" : process.execPath;
  const child = spawn(program, [...nodeOptions, packageFile("dist/services/cli/main.js"), ...args], {
    env: { PATH, HOME, ...env },
    detached,
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.stdin.end(input);
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  function kill(signal: NodeJS.Signals = "SIGKILL") {
    child.kill(signal);
    return exited;
  }
  return { child, output, exited, kill };
}

export const runCli = (args, env = {}, options = {}) => spawnCli(args, env, options).exited;
