import type { Routes } from "../../routes.ts";

export const deliveryRoutes: Routes[] = [];
