import type { Routes } from "../../routes.ts";
import { eventRoutes } from "./events.ts";

export const streamRoutes: Routes[] = [eventRoutes];
