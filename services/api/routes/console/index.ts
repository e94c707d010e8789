import type { Routes } from "../../routes.ts";
import { pageRoutes } from "./pages.ts";
import { sourceBoardRoutes } from "./source-board.ts";

export const consoleRoutes: Routes[] = [pageRoutes, sourceBoardRoutes];
