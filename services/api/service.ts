import type { Context } from "../context.ts";
import { deliveryRoutes } from "./routes/delivery/index.ts";
import { keyRoutes } from "./routes/keys.ts";
import { matchingRoutes } from "./routes/matching/index.ts";
import { probeRoutes } from "./routes/probes.ts";
import { registryRoutes } from "./routes/registry.ts";
import { sourceRoutes } from "./routes/sources/index.ts";
import { type HttpService, startHttp } from "./server.ts";

export const ROUTES = [...sourceRoutes, ...matchingRoutes, ...deliveryRoutes, keyRoutes, probeRoutes, registryRoutes];

export function startApi(context: Context): Promise<HttpService> {
  return startHttp(context, ROUTES);
}
