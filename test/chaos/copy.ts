import { appendFileSync } from "node:fs";
import { pino } from "pino";
import { claimPort } from "../../infra/local/ports.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { startServices } from "../../services/cli/wiring/services.ts";
import { spawnCli } from "../support/cli.ts";

/** One `freshet serve` process that can be ended and started again. One that ends by itself is reported, and restarted. */
export async function startCopy(services: string[], env, logFile: string, onCrash: (said: string) => void) {
  const port = await claimPort();
  let running: ReturnType<typeof spawnCli> | undefined;
  let ended: Promise<unknown> = Promise.resolve();

  function start() {
    if (running) return;
    // Linux shares the CPU out by session, and each server has a session of its own.
    const started = spawnCli(["serve", ...services], { ...env, FRESHET_PORT: String(port) }, { detached: true });
    running = started;
    started.child.stderr.on("data", (text) => appendFileSync(logFile, text));
    void started.exited.then(({ code, stderr }) => {
      if (running !== started) return;
      running = undefined;
      onCrash(`${services} exited with ${code ?? started.child.signalCode}: ${stderr.slice(-600)}`);
      start();
    });
  }

  start();
  return {
    services,
    url: `http://127.0.0.1:${port}`,
    pid: () => running?.child.pid,
    start: () => ended.then(start),
    /** Stops the process in its tracks, until the result is called. */
    freeze() {
      const child = running?.child;
      child?.kill("SIGSTOP");
      return () => child?.kill("SIGCONT");
    },
    end(signal: NodeJS.Signals) {
      ended = running?.kill(signal) ?? ended;
      running = undefined;
      return ended;
    },
  };
}

/** A copy that cannot be harmed, and starts in a fraction of the time. */
export async function startCopyInThisProcess(services, env, logFile: string, onCrash: (said: string) => void) {
  const log = pino({}, { write: (line) => appendFileSync(logFile, line) });
  const { httpUrl, failed, stop } = await startServices(readSettings(env), services, { log });
  void failed.then((error) => onCrash(`${services} failed: ${error.message}`));
  return { services, url: httpUrl, pid: () => process.pid, end: stop };
}
