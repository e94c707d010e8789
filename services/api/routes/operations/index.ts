import type { Routes } from "../../routes.ts";
import { overviewRoutes } from "./overview.ts";
import { statusRoutes } from "./status.ts";

export const operationRoutes: Routes[] = [statusRoutes, overviewRoutes];
