import type { Item } from "../../../schemas/item.ts";
import { fitOf, isOpenTo } from "./fit.ts";
import { splitTitle } from "./headline.ts";
import { Queue } from "./queue.ts";
import { type Report, Story } from "./story.ts";
import { TermIndex } from "./term-index.ts";
import { termsOf } from "./terms.ts";
import { TUNING } from "./tuning.ts";
import { dateOf, WINDOW_ITEMS, WINDOW_MS } from "./window.ts";

export interface Arrival {
  /** A story takes the id of its first item. */
  id: number;
  /** In milliseconds. It must not fall from one item to the next. */
  arrivedAt: number;
  item: Pick<Item, "source_id" | "title" | "summary" | "url" | "published_at">;
}

const STORIES_COMPARED = 3;
/** One of its feeds carries many publishers, whom it names in the title. */
const AGGREGATOR = "https://news.google.com/";

function reportOf({ id, arrivedAt, item }: Arrival): Report {
  const { headline, publisher } = splitTitle(item.title);
  const name = item.url?.startsWith(AGGREGATOR) ? publisher : "";
  let outlet = item.source_id | 0;
  for (let at = 0; at < name.length; at++) outlet = Math.imul(outlet, 0x01000193) ^ name.charCodeAt(at);
  return { id, arrivedAt, date: dateOf(item), outlet, terms: termsOf(headline, item.summary ?? "") };
}

/**
 * Gives each of one tenant's items a story as it arrives. What it decides depends only on the items in its window, their
 * order and their stories. So a new grouper that is given those by `keep` goes on exactly as the old one would have.
 */
export class Grouper {
  readonly #capacity: number;
  readonly #threshold: number;
  readonly #index = new TermIndex();
  /** The ids of the window's items, oldest first. */
  readonly #order = new Queue<number>();
  readonly #held = new Map<number, { report: Report; story: Story; position: number }>();
  readonly #stories = new Map<number, Story>();
  readonly #slots: (Story | null)[] = [];
  readonly #freeSlots: number[] = [];

  constructor({ capacity = WINDOW_ITEMS, threshold = TUNING.threshold } = {}) {
    this.#capacity = capacity;
    this.#threshold = threshold;
  }

  /** The number of items in the window. */
  get size(): number {
    return this.#held.size;
  }

  /** The id of the item with which the window begins. */
  get oldest(): number | undefined {
    return this.#order.at(0);
  }

  /** Returns the id of the item's story. An item that is already in the window keeps the one that it has. */
  place(arrival: Arrival): number {
    return this.#admit(arrival, (report) => this.#choose(report)?.id ?? report.id);
  }

  /** Takes in an item whose story is settled: one that was stored, or a copy, which has its original's. */
  keep(arrival: Arrival, storyId: number): number {
    return this.#admit(arrival, () => storyId);
  }

  /** Leaves nothing of the item. Its story keeps its id, and its other items. */
  drop(id: number): void {
    const held = this.#held.get(id);
    if (!held) return;
    const { report, story, position } = held;
    this.#index.remove(report.terms, position, story.remove(report));
    this.#held.delete(id);
    this.#order.remove(id);
    if (story.reports.length > 0) return;
    this.#stories.delete(story.id);
    this.#slots[story.slot] = null;
    this.#freeSlots.push(story.slot);
  }

  #admit(arrival: Arrival, storyOf: (report: Report) => number): number {
    const known = this.#held.get(arrival.id);
    if (known) return known.story.id;
    this.#makeRoom(arrival.arrivedAt);
    const report = reportOf(arrival);
    const story = this.#storyWith(storyOf(report));
    const position = this.#index.add(report.terms, story.slot, story.add(report));
    this.#held.set(report.id, { report, story, position });
    this.#order.push(report.id);
    return story.id;
  }

  #makeRoom(now: number): void {
    for (let id = this.oldest; id !== undefined; id = this.oldest) {
      if (this.size < this.#capacity && now - (this.#held.get(id)?.report.arrivedAt ?? 0) <= WINDOW_MS) return;
      this.drop(id);
    }
  }

  #storyWith(id: number): Story {
    const known = this.#stories.get(id);
    if (known) return known;
    const story = new Story(id, this.#freeSlots.pop() ?? this.#slots.length);
    this.#stories.set(id, story);
    this.#slots[story.slot] = story;
    return story;
  }

  #choose(report: Report): Story | undefined {
    const { query, slots } = this.#index.search(report.terms, this.#stories.size);
    let chosen: Story | undefined;
    let best = 0;
    let compared = 0;
    for (const slot of slots) {
      const story = this.#slots[slot];
      if (!story || !isOpenTo(story, report)) continue;
      const fit = fitOf(story, report, query, this.#threshold);
      if (fit > best) [chosen, best] = [story, fit];
      if (++compared === STORIES_COMPARED) break;
    }
    return chosen;
  }
}
