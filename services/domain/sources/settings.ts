import type { Identity, Kind } from "../../../schemas/item.ts";
import type { Reader } from "../feed/reader.ts";
import type { Mapping } from "../feed/state-feed/mapping.ts";

/** What a user may set on a source, besides its address and its secrets. Each is a column of `sources`. */
export interface SourceSettings {
  title: string | null;
  tags: string[];
  kind: Kind | null;
  interval_seconds: number | null;
  retention_days: number | null;
  identity: Identity | null;
  encoding: string | null;
  mapping: Mapping | null;
  reader: Reader | null;
  full_text: boolean;
  article_selector: string | null;
  exclude_selector: string | null;
  state: "active" | "paused";
}

/** Whether, and how, its items' pages are read. */
export type PageSettings = Pick<SourceSettings, "full_text" | "article_selector" | "exclude_selector">;

/** The defaults. Adding, editing, editing in bulk and the config file all store just the settings that are named here. */
export const BLANK_SOURCE: SourceSettings = {
  title: null,
  tags: [],
  kind: null,
  interval_seconds: null,
  retention_days: null,
  identity: null,
  encoding: null,
  mapping: null,
  reader: null,
  full_text: false,
  article_selector: null,
  exclude_selector: null,
  state: "active",
};

export const SOURCE_SETTINGS = Object.keys(BLANK_SOURCE) as (keyof SourceSettings)[];

/** The settings that are given, without anything else. */
export function settingsOf(given: Partial<SourceSettings>): Partial<SourceSettings> {
  const names = SOURCE_SETTINGS.filter((name) => given[name] !== undefined);
  return Object.fromEntries(names.map((name) => [name, given[name]]));
}
