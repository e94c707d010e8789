import type { Routes } from "../../routes.ts";

export const matchingRoutes: Routes[] = [];
