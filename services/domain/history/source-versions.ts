import type { Source } from "../../../schemas/records.ts";

/** The settings in which the database's source differs from the log's. */
export function differingSettings(logged: Source, stored: Source): string[] {
  const names = Object.keys(logged) as (keyof Source)[];
  return names.filter((name) => name !== "version" && JSON.stringify(logged[name]) !== JSON.stringify(stored[name]));
}

/** Whether the log's source is newer than the database's, or as new and not the same. */
export function outranks(logged: Source, stored: Source | undefined): boolean {
  if (!stored || logged.version > stored.version) return true;
  return logged.version === stored.version && differingSettings(logged, stored).length > 0;
}
