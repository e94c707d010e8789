import type { Routes } from "../../routes.ts";
import { eventRoutes } from "./events.ts";
import { snapshotRoutes } from "./snapshots.ts";
import { writeRoutes } from "./writes.ts";

export const streamRoutes: Routes[] = [eventRoutes, snapshotRoutes, writeRoutes];
