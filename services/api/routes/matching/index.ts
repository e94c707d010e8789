import { ItemSearch } from "../../../../db/search.ts";
import type { Routes } from "../../routes.ts";
import { alertRoutes } from "./alerts.ts";
import { itemRoutes } from "./items.ts";
import { ruleRoutes } from "./rules.ts";
import { trialRoutes } from "./trials.ts";

const searchRoutes: Routes = (app, { db }) => {
  const search = new ItemSearch(db);
  itemRoutes(app, db, search);
  trialRoutes(app, db, search);
};

export const matchingRoutes: Routes[] = [ruleRoutes, alertRoutes, searchRoutes];
