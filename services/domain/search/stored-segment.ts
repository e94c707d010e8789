import type { KeyPlan } from "../query/key-plan.ts";
import type { ItemTable } from "./item-table.ts";
import type { Bounds } from "./pages.ts";

/** What is known of a segment without reading it. Its items and postings never change. */
export interface StoredSegment extends Bounds {
  id: string;
  format: number;
  weight: number;
  items: number;
  deadItems: number;
  /** The entries that it outdates in other segments are marked dead. */
  isSettled: boolean;
  /** Higher for a later version of an item. Zero once it is settled. */
  number: number;
  /** Null unless it is retired, which means that a rebuild is taking its place and has done so up to this item id. */
  rebuiltTo: number | null;
}

export interface Outline {
  pageBounds: Float64Array;
  /** The entries that are outdated. */
  dead: Int32Array;
}

export interface Opened extends Outline {
  segment: StoredSegment;
  /** For each plan, the ordinals that have its keys. */
  bitmaps: Int32Array[];
}

export interface PageOf {
  segment: StoredSegment;
  page: number;
}

/** A tenant's index, none of whose segments goes away meanwhile. Each method answers in the order that it was asked. */
export interface IndexView {
  segments: StoredSegment[];
  open(segments: StoredSegment[], plansFor: (segment: StoredSegment) => KeyPlan[]): Promise<Opened[]>;
  pages<Wanted extends PageOf>(wanted: Wanted[]): Promise<[Wanted, ItemTable][]>;
}

const MOST_IN_GROUP = 512;

/** Groups that each hold about `size()` items, so that reading one takes bounded memory. */
export function* inGroups(segments: StoredSegment[], size = () => 250_000): Generator<StoredSegment[]> {
  for (let first = 0, end = 0; first < segments.length; first = end) {
    for (let room = size(); room > 0 && end < Math.min(segments.length, first + MOST_IN_GROUP); ) {
      room -= segments[end++]?.items ?? 0;
    }
    yield segments.slice(first, end);
  }
}
