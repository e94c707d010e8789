import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { Argument, type Command } from "commander";
import { createLog } from "../../../../infra/runtime/log.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import { readSettings } from "../../../../infra/runtime/settings/index.ts";
import { orderToStop } from "../../interruption.ts";
import { SERVICE_NAMES, type ServiceName, startServices } from "../../wiring/services.ts";

// Whatever is still under way by then is done again by the next process.
const DRAIN_MS = 4000;

export function define(command: Command): void {
  command
    .addArgument(new Argument("<service...>", "which to run").choices(SERVICE_NAMES))
    .option("--port <number>", "the HTTP port, in place of FRESHET_PORT")
    .action(async (names: ServiceName[], { port }: { port?: string }) => {
      // On a machine with much memory, V8 would let a busy service's garbage grow to three times what it uses.
      setFlagsFromString("--heap-growing-percent=100");
      const settings = readSettings({ ...process.env, ...(port && { FRESHET_PORT: port }) });
      const log = createLog(settings.FRESHET_LOG_LEVEL);
      const patience = orderToStop(log);
      const interrupted = once(patience, "abort").then(() => undefined);
      const running = await startServices(settings, [...new Set(names)], { log, patience });
      log.info({ services: names, url: running.httpUrl }, "Started");
      const failure = await Promise.race([interrupted, running.failed]);
      await Promise.race([running.stop(), pause(DRAIN_MS)]);
      if (failure) throw failure;
      process.exit(0);
    });
}
