import { KINDS, type Kind } from "../../../schemas/item.ts";

/** What a search sorts and filters an item by. */
export interface IndexedItem {
  id: number;
  sourceId: number;
  kind: Kind;
  /** Milliseconds since 1970, or UNDATED. */
  published: number;
}

/** Sorts after every date, newest first. */
export const UNDATED = Number.NEGATIVE_INFINITY;

export const publishedOf = (date: Date | string | null): number => (date === null ? UNDATED : new Date(date).getTime());

export const newestFirst = (a: Pick<IndexedItem, "id" | "published">, b: typeof a): number =>
  a.published === b.published ? b.id - a.id : b.published - a.published;

const STRIDE = 3;
export const ITEM_BYTES = STRIDE * Float64Array.BYTES_PER_ELEMENT;

/** The items of a segment, or of one of its pages, by ordinal. */
export class ItemTable {
  readonly cells: Float64Array;
  readonly length: number;

  constructor(cells: Float64Array) {
    this.cells = cells;
    this.length = cells.length / STRIDE;
  }

  static of(items: IndexedItem[]): ItemTable {
    const cells = new Float64Array(items.length * STRIDE);
    for (const [ordinal, { id, published, sourceId, kind }] of items.entries()) {
      cells[ordinal * STRIDE] = id;
      cells[ordinal * STRIDE + 1] = published;
      cells[ordinal * STRIDE + 2] = sourceId * KINDS.length + KINDS.indexOf(kind);
    }
    return new ItemTable(cells);
  }

  id(ordinal: number): number {
    return this.cells[ordinal * STRIDE] ?? 0;
  }

  published(ordinal: number): number {
    return this.cells[ordinal * STRIDE + 1] ?? UNDATED;
  }

  sourceId(ordinal: number): number {
    return Math.floor((this.cells[ordinal * STRIDE + 2] ?? 0) / KINDS.length);
  }

  kind(ordinal: number): Kind {
    return KINDS[(this.cells[ordinal * STRIDE + 2] ?? 0) % KINDS.length] ?? "article";
  }

  items(): IndexedItem[] {
    return Array.from({ length: this.length }, (_, ordinal) => ({
      id: this.id(ordinal),
      sourceId: this.sourceId(ordinal),
      kind: this.kind(ordinal),
      published: this.published(ordinal),
    }));
  }
}
