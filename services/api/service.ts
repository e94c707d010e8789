import type { Context } from "../context.ts";
import { consoleRoutes } from "./routes/console/index.ts";
import { deliveryRoutes } from "./routes/delivery/index.ts";
import { historyRoutes } from "./routes/history/index.ts";
import { keyRoutes } from "./routes/keys.ts";
import { matchingRoutes } from "./routes/matching/index.ts";
import { operationRoutes } from "./routes/operations/index.ts";
import { probeRoutes } from "./routes/probes.ts";
import { registryRoutes } from "./routes/registry.ts";
import { sourceRoutes } from "./routes/sources/index.ts";
import { streamRoutes } from "./routes/streams/index.ts";
import { type HttpService, startHttp } from "./server.ts";

const ROUTES = [
  ...sourceRoutes,
  ...matchingRoutes,
  ...deliveryRoutes,
  ...historyRoutes,
  ...operationRoutes,
  ...streamRoutes,
  ...consoleRoutes,
  keyRoutes,
  probeRoutes,
  registryRoutes,
];

export function startApi(context: Context): Promise<HttpService> {
  return startHttp(context, ROUTES);
}
