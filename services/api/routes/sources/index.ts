import type { Routes } from "../../routes.ts";

export const sourceRoutes: Routes[] = [];
