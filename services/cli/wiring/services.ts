import { assertSchemaIdsMatch } from "../../../infra/kafka/registry-check.ts";
import { patiently } from "../../../infra/runtime/patience.ts";
import { allOf, type Service } from "../../../infra/runtime/service.ts";
import { DEFAULT_PORT } from "../../../infra/runtime/settings/core.ts";
import type { Settings } from "../../../infra/runtime/settings/index.ts";
import { STAGE_SERVICES, type StageService } from "../../../schemas/stages.ts";
import type { HttpContext, HttpService } from "../../api/server.ts";
import { notePartitions } from "../../runtime/added-partitions.ts";
import type { Context, StartService } from "../../runtime/context.ts";
import { sealStoredAddresses } from "../../runtime/sources/seal-stored.ts";
import { noticeLosses } from "../../runtime/topics/losses.ts";
import { startWriteMeter } from "../../runtime/topics/write-meter.ts";
import { assertNotBehindLog } from "../commands/rebuild/behind-log.ts";
import { type ContextOptions, openContext } from "./context.ts";
import { startEarlyProbes } from "./early-probes.ts";

export type ServiceName = StageService | "api";
export const SERVICE_NAMES: ServiceName[] = [...STAGE_SERVICES, "api"];

/** By its folder's name, so that a process loads only the stages that it runs. */
export const loadStage = (name: StageService): Promise<{ start: StartService }> => import(`../../${name}/service.ts`);

const loadApi = () => import("../../api/service.ts");

/** Loads the code of every service, for a caller that has to wait for something else anyway. */
export const loadServices = () => Promise.all([...STAGE_SERVICES.map(loadStage), loadApi()]);

export interface RunningServices extends Service {
  context: Context;
  /** Undefined when no HTTP is served. */
  httpUrl: string | undefined;
  /** Resolves with the first error that a person must look at. */
  failed: Promise<Error>;
}

async function serveHttp(context: HttpContext, names: ServiceName[]): Promise<HttpService | undefined> {
  if (names.includes("api")) return (await loadApi()).startApi(context);
  if (context.settings.FRESHET_PORT === undefined) return undefined;
  const { startHttp } = await import("../../api/server.ts");
  const { probeRoutes } = await import("../../api/routes/status/probes.ts");
  return startHttp(context, [probeRoutes]);
}

async function startBehind(
  portHolder: Service,
  settings: Settings,
  names: ServiceName[],
  options: ContextOptions,
): Promise<RunningServices> {
  const { patience = new AbortController().signal } = options;
  const opened = await openContext(settings, { ...options, patience });
  const meter = startWriteMeter(opened);
  const context = { ...opened, bus: meter.bus };
  const started: Service[] = [meter];
  let stopping: Promise<void> | undefined;
  const stop = () => {
    stopping ??= allOf(...started)
      .stop()
      .finally(context.close);
    return stopping;
  };

  try {
    await patiently(context.log, patience, async () => {
      const created = await context.bus.admin.createMissingTopics();
      await notePartitions(context, created);
      await assertSchemaIdsMatch(context.bus);
      await assertNotBehindLog(context);
      await noticeLosses(context, created);
      await sealStoredAddresses(context);
    });
    for (const name of names) {
      if (name === "api") continue;
      const log = context.log.child({ service: name });
      const { start } = await loadStage(name);
      const watch = () => context.stalls.begin(name);
      started.push(await patiently(log, patience, async () => start({ ...context, log, watch })));
    }
    // Last, so that /readyz cannot answer before every stage has begun.
    const http = await serveHttp({ ...context, portHolder }, names);
    if (http) started.push(http);
    return { context, httpUrl: http?.url, failed: context.failed, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Runs the named services in this process, making any topic that is missing. */
export async function startServices(
  settings: Settings,
  names: ServiceName[],
  options: ContextOptions = {},
): Promise<RunningServices> {
  const port = settings.FRESHET_PORT ?? (names.includes("api") ? DEFAULT_PORT : undefined);
  const portHolder = await startEarlyProbes(settings.FRESHET_HOST, port);
  return startBehind(portHolder, settings, names, options).finally(portHolder.stop);
}
