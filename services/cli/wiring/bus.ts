import { type Bus, openBus } from "../../../infra/kafka/bus.ts";
import { createLog, type Logger } from "../../../infra/runtime/log.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import type { DataOptions } from "../options.ts";
import { findEnvironment } from "../target.ts";

/** For an operator's command that needs Kafka and not the database. */
export async function withBus<Result>(
  options: DataOptions,
  work: (bus: Bus, log: Logger) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings(findEnvironment(options));
  const log = createLog(settings.FRESHET_LOG_LEVEL);
  const bus = await openBus(settings, log);
  return work(bus, log).finally(bus.close);
}
