import type { Routes } from "../../routes.ts";

export const historyRoutes: Routes[] = [];
