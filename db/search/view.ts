import { type KeyPlan, type KeyRange, nameOfRange, rangesOf } from "../../services/domain/query/key-plan.ts";
import { bitmapOfPlan } from "../../services/domain/search/bitmaps.ts";
import { hasKeysFor } from "../../services/domain/search/format.ts";
import { ITEM_BYTES, ItemTable } from "../../services/domain/search/item-table.ts";
import { PAGE_ITEMS } from "../../services/domain/search/pages.ts";
import type { IndexView, Opened, Outline, PageOf, StoredSegment } from "../../services/domain/search/stored-segment.ts";
import type { Queryable } from "../database.ts";
import { readBlocks } from "./blocks.ts";
import { listSegments } from "./segments.ts";

/** Parts of segments, under names whose meaning never changes. */
export interface Memory {
  get(name: string): ArrayBuffer | undefined;
  set(name: string, part: ArrayBuffer): unknown;
}

const NO_MEMORY: Memory = { get: () => undefined, set: () => undefined };
const NOTHING = new ArrayBuffer(0);
const PAGE_BYTES = PAGE_ITEMS * ITEM_BYTES;
/** What one statement returns is then small enough to be collected young. */
const STRETCHES_AT_ONCE = 400;

// A Buffer may start anywhere in its pool, and wider cells must be aligned.
const aligned = (bytes: Buffer) => new Uint8Array(bytes).buffer;
const nameOfPage = ({ segment, page }: PageOf) => `${segment.id} ${page}`;

/** Pages that follow one another in a segment, which one read fetches. */
function runsOf(pages: PageOf[]): (PageOf & { length: number })[] {
  const runs: (PageOf & { length: number })[] = [];
  for (const { segment, page } of pages.toSorted((a, b) => a.segment.lastId - b.segment.lastId || a.page - b.page)) {
    const run = runs.at(-1);
    if (run?.segment.id === segment.id && run.page + run.length === page) run.length++;
    else runs.push({ segment, page, length: 1 });
  }
  return runs;
}

class View implements IndexView {
  readonly segments: StoredSegment[];
  readonly #tx: Queryable;
  readonly #memory: Memory;

  constructor(tx: Queryable, segments: StoredSegment[], memory: Memory) {
    this.#tx = tx;
    this.segments = segments;
    this.#memory = memory;
  }

  async open(segments: StoredSegment[], plansFor: (segment: StoredSegment) => KeyPlan[]): Promise<Opened[]> {
    const known = new Map<KeyPlan[], KeyRange[]>();
    const waiting = (await this.#outlines(segments)).map((outline) => {
      const plans = plansFor(outline.segment);
      const ranges = known.get(plans) ?? rangesOf({ type: "or", parts: plans });
      known.set(plans, ranges);
      return { outline, plans, ranges: ranges.filter((range) => hasKeysFor(outline.segment.format, range)) };
    });
    const step = Math.ceil(STRETCHES_AT_ONCE / Math.max(1, ...waiting.map(({ ranges }) => ranges.length)));
    const opened: Opened[] = [];
    while (waiting.length > 0) {
      const some = waiting.splice(0, step);
      const stretches = some.flatMap(({ outline, ranges }) =>
        ranges.map(({ from, to }) => ({ segmentId: outline.segment.id, from, to })),
      );
      const blocks = await readBlocks(this.#tx, stretches);
      for (const { outline, plans, ranges } of some) {
        const own = new Map(ranges.map((range) => [nameOfRange(range), blocks.shift()]));
        const blocksOf = (range: KeyRange) => own.get(nameOfRange(range)) ?? null;
        opened.push({ ...outline, bitmaps: plans.map((plan) => bitmapOfPlan(plan, outline.segment.items, blocksOf)) });
      }
    }
    return opened;
  }

  async pages<Wanted extends PageOf>(wanted: Wanted[]): Promise<[Wanted, ItemTable][]> {
    const known = wanted.map((page) => this.#memory.get(nameOfPage(page)));
    const fetched = await this.#fetchPages(wanted.filter((_, at) => !known[at]));
    return wanted.map((page, at) => [
      page,
      new ItemTable(new Float64Array(known[at] ?? fetched.get(nameOfPage(page)) ?? NOTHING)),
    ]);
  }

  async #fetchPages(pages: PageOf[]): Promise<Map<string, ArrayBuffer>> {
    const fetched = new Map<string, ArrayBuffer>();
    if (pages.length === 0) return fetched;
    const runs = runsOf(pages);
    const rows = await this.#tx.query<{ bytes: string }>(
      `SELECT (SELECT encode(substr(item_table, page * $4 + 1, length * $4), 'base64') FROM search_segments WHERE id = s.id) AS bytes
       FROM unnest($1::uuid[], $2::integer[], $3::integer[]) WITH ORDINALITY AS s (id, page, length, place) ORDER BY place`,
      [
        runs.map(({ segment }) => segment.id),
        runs.map(({ page }) => page),
        runs.map(({ length }) => length),
        PAGE_BYTES,
      ],
    );
    for (const [index, { segment, page, length }] of runs.entries()) {
      const bytes = Buffer.from(rows[index]?.bytes ?? "", "base64");
      for (let at = 0; at < length; at++) {
        const cells = aligned(bytes.subarray(at * PAGE_BYTES, (at + 1) * PAGE_BYTES));
        fetched.set(nameOfPage({ segment, page: page + at }), cells);
      }
    }
    for (const [name, cells] of fetched) this.#memory.set(name, cells);
    return fetched;
  }

  async #outlines(segments: StoredSegment[]): Promise<(Outline & { segment: StoredSegment })[]> {
    const bounds = await this.#column(
      "page_bounds",
      segments.filter(({ items }) => items > PAGE_ITEMS),
      ({ id }) => `${id} bounds`,
    );
    // Entries die and never revive, so their count names the set.
    const dead = await this.#column(
      "dead",
      segments.filter(({ deadItems }) => deadItems > 0),
      ({ id, deadItems }) => `${id} ${deadItems} dead`,
    );
    return segments.map((segment) => ({
      segment,
      pageBounds: new Float64Array(bounds.get(segment.id) ?? NOTHING),
      dead: new Int32Array(dead.get(segment.id) ?? NOTHING),
    }));
  }

  /** By the segments' ids. */
  async #column(column: string, segments: StoredSegment[], nameOf: (segment: StoredSegment) => string) {
    const parts = new Map(segments.map((segment) => [segment.id, this.#memory.get(nameOf(segment))]));
    const unknown = segments.filter(({ id }) => !parts.get(id));
    if (unknown.length === 0) return parts;
    const rows = await this.#tx.query<{ id: string; bytes: string }>(
      `SELECT id, encode(${column}, 'base64') AS bytes FROM search_segments WHERE id = ANY($1)`,
      [unknown.map(({ id }) => id)],
    );
    for (const { id, bytes } of rows) parts.set(id, aligned(Buffer.from(bytes, "base64")));
    for (const segment of unknown) this.#memory.set(nameOf(segment), parts.get(segment.id) ?? NOTHING);
    return parts;
  }
}

/** The transaction must see one moment, or hold the tenant's lock. Otherwise a merge could delete a segment meanwhile. */
export const viewIndex = async (tx: Queryable, tenantId: string, memory = NO_MEMORY): Promise<IndexView> =>
  new View(tx, await listSegments(tx, tenantId), memory);
