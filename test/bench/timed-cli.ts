import { runCli } from "../support/cli.ts";

const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;

/** Runs a command that must succeed, and has it report its own CPU seconds and peak memory as it ends. */
export async function runMeasured(args, env, nodeOptions: string[] = []) {
  const { code, stdout, stderr } = await runCli(args, env, { nodeOptions: [...nodeOptions, "--import", REPORT_USAGE] });
  if (code !== 0) throw new Error(stdout + stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1)!);
  return { stdout, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}
