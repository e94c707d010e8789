import type { Routes } from "../../routes.ts";

export const consoleRoutes: Routes[] = [];
