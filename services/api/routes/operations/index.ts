import type { Routes } from "../../routes.ts";

export const operationRoutes: Routes[] = [];
