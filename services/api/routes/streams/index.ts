import type { Routes } from "../../routes.ts";

export const streamRoutes: Routes[] = [];
