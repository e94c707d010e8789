import { type KeyPlan, planKeys } from "../query/key-plan.ts";
import { type Query, termsOf } from "../query/query.ts";
import { hasBit } from "../search/bitmaps.ts";
import type { ItemTable } from "../search/item-table.ts";
import { roundTogether, Sample } from "./sample.ts";

export const MOST_QUERIES = 8;

/** A page of a segment, with each item's period (negative for none) and the index of its source. */
export interface PlacedPage {
  table: ItemTable;
  /** The ordinal at which it begins. */
  first: number;
  periods: Int32Array;
  sources: Int32Array;
}

/**
 * One query's matches. Keys collide and phrases have no keys of their own, so only reading an item makes it certain.
 * Candidates that also have keys which the query rules out are sampled apart: within each sort nearly all or nearly none
 * tend to match, so a sample says much.
 */
export class Tally {
  /** The keys that a match has, and those of the words that would rule one out. */
  readonly plans: [KeyPlan, KeyPlan];
  readonly #samples: [Sample, Sample];
  readonly #allowsSource: (id: number) => boolean;
  readonly #allowed: boolean[] = [];

  constructor(query: Query, mostKept: number, allowsSource: (id: number) => boolean) {
    this.plans = [planKeys(query), { type: "or", parts: termsOf(query, false).map(planKeys) }];
    this.#samples = [new Sample(mostKept), new Sample(mostKept)];
    this.#allowsSource = allowsSource;
  }

  /** Takes a page's candidates, given the segment's bitmaps for the two plans. */
  add({ table, first, periods, sources }: PlacedPage, wanted?: Int32Array, ruledOut?: Int32Array): void {
    if (!wanted || !ruledOut) return;
    const allowed = this.#allowed;
    for (let word = 0; word * 32 < table.length; word++) {
      for (let bits = wanted[first / 32 + word] ?? 0; bits; bits &= bits - 1) {
        const at = word * 32 + 31 - Math.clz32(bits & -bits);
        const period = periods[at] ?? -1;
        if (period < 0) continue;
        const source = sources[at] ?? 0;
        allowed[source] ??= this.#allowsSource(table.sourceId(at));
        if (allowed[source]) this.#samples[hasBit(ruledOut, first + at) ? 1 : 0].add(table.id(at), period, source);
      }
    }
  }

  get unread(): number {
    return this.#samples[0].unread + this.#samples[1].unread;
  }

  get canRead(): boolean {
    return this.#samples.some(({ readable }) => readable > 0);
  }

  /** Has `judge` pick the matches from the ids of about `count` more candidates. */
  async read(count: number, judge: (ids: number[]) => Promise<Set<number>>): Promise<void> {
    const open = this.#samples.filter(({ readable }) => readable > 0);
    const taken = open.flatMap((sample) =>
      sample.take(Math.ceil(count / open.length)).map((row) => ({ sample, row, id: sample.idOf(row) })),
    );
    const matches = await judge(taken.map(({ id }) => id));
    for (const { sample, row, id } of taken) sample.record(row, matches.has(id));
  }

  counts(periods: number, sources: number) {
    const [byPeriod, bySource] = [new Float64Array(periods), new Float64Array(sources)];
    for (const sample of this.#samples) {
      sample.addTo(byPeriod, "byPeriod");
      sample.addTo(bySource, "bySource");
    }
    return {
      isExact: this.unread === 0,
      margin: Math.ceil(Math.hypot(...this.#samples.map(({ margin }) => margin))),
      byPeriod: roundTogether(byPeriod),
      bySource: bySource.map(Math.round),
    };
  }
}
