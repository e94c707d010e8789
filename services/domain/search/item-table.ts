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

const STRIDE = 3;

/** The items of a segment, by ordinal. An edited item is listed again, in a later place. */
export class ItemTable {
  readonly cells: Float64Array;
  readonly length: number;
  #sourceIds: number[] | undefined;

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

  sourceIds(): number[] {
    if (!this.#sourceIds) {
      const distinct = new Set<number>();
      for (let ordinal = 0; ordinal < this.length; ordinal++) distinct.add(this.sourceId(ordinal));
      this.#sourceIds = [...distinct];
    }
    return this.#sourceIds;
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
