import type { Routes } from "../../routes.ts";
import { importRoutes } from "./imports.ts";
import { actionRoutes, crudRoutes } from "./sources.ts";
import { websubRoutes } from "./websub.ts";

export const sourceRoutes: Routes[] = [crudRoutes, actionRoutes, importRoutes, websubRoutes];
