import type { Routes } from "../../routes.ts";
import { erasureRoutes } from "./erasure.ts";
import { provenanceRoutes } from "./provenance.ts";
import { replayRoutes } from "./replays.ts";

export const historyRoutes: Routes[] = [replayRoutes, provenanceRoutes, erasureRoutes];
