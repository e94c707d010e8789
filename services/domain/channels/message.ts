import type { Item } from "../../../schemas/item.ts";
import type { Match } from "../../../schemas/records.ts";

export interface SourceLabel {
  id: number;
  title: string | null;
}

export interface Alert {
  id: number;
  item: Item & { id: number; revision: number };
  source: SourceLabel;
  matches: Match[];
  /** An edit of the item raised it. */
  is_edit: boolean;
}

/** News about freshet's own work, such as a source that keeps failing. It has no item. */
export interface Notice {
  id: number;
  kind: string;
  message: string;
  source: SourceLabel | null;
}

export type Content =
  | { type: "alert"; alert: Alert }
  | { type: "digest"; alerts: Alert[] }
  | { type: "notice"; notice: Notice }
  | { type: "test" };

/** One thing sent to one destination. Its id is the same on every attempt. */
export type Message = Content & { id: string; createdAt: Date };
