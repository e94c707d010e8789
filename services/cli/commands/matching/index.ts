import type { Commands } from "../../command.ts";

export const matchingCommands: Commands = {
  rules: { summary: "Say what to be alerted about, and try it out", load: () => import("./rules.ts") },
  alerts: { summary: "List alerts, and release those that were held back", load: () => import("./alerts.ts") },
  search: { summary: "Search or list the stored items", load: () => import("./search.ts") },
};
