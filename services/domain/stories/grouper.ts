import type { Item } from "../../../schemas/item.ts";
import { fitOf, isOpenTo } from "./fit.ts";
import { splitTitle } from "./headline.ts";
import { Queue } from "./queue.ts";
import { type Report, Story } from "./story.ts";
import { TermIndex } from "./term-index.ts";
import { termOf, termsOf } from "./terms.ts";
import { TUNING } from "./tuning.ts";
import { dateOf, WINDOW_ITEMS, WINDOW_MS } from "./window.ts";

export interface Arrival {
  /** A story takes the id of its first item. */
  id: number;
  /** In milliseconds. It must not fall from one item to the next. */
  arrivedAt: number;
  item: Pick<Item, "source_id" | "title" | "summary" | "url" | "published_at">;
}

const STORIES_COMPARED = 6;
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
  readonly #held = new Map<number, { report: Report; story: Story }>();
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
    const { report, story } = held;
    for (const cell of report.terms)
      this.#index.remove(termOf(cell), story.slot, story.countBefore(report, termOf(cell)));
    this.#held.delete(id);
    this.#order.remove(id);
    if (story.reports.length > 1) {
      story.remove(report);
      return;
    }
    this.#stories.delete(story.id);
    this.#slots[story.slot] = null;
    this.#freeSlots.push(story.slot);
  }

  #admit(arrival: Arrival, storyOf: (report: Report) => number): number {
    const known = this.#held.get(arrival.id);
    if (known) return known.story.id;
    this.#makeRoom(arrival.arrivedAt);
    const report = reportOf(arrival);
    const story = this.#join(report, storyOf(report));
    this.#index.add(report.terms, story.slot);
    this.#held.set(report.id, { report, story });
    this.#order.push(report.id);
    return story.id;
  }

  #makeRoom(now: number): void {
    for (let id = this.oldest; id !== undefined; id = this.oldest) {
      if (this.size < this.#capacity && now - (this.#held.get(id)?.report.arrivedAt ?? 0) <= WINDOW_MS) return;
      this.drop(id);
    }
  }

  #join(report: Report, storyId: number): Story {
    let story = this.#stories.get(storyId);
    if (story) story.add(report);
    else {
      story = new Story(storyId, this.#freeSlots.pop() ?? this.#slots.length, report);
      this.#stories.set(storyId, story);
      this.#slots[story.slot] = story;
    }
    return story;
  }

  #choose(report: Report): Story | undefined {
    const storyAt = (slot: number) => this.#slots[slot] as Story;
    const isOpen = (slot: number) => isOpenTo(storyAt(slot), report);
    const { query, slots } = this.#index.search(report.terms, this.#stories.size, STORIES_COMPARED, isOpen);
    let chosen: Story | undefined;
    let best = 0;
    for (const slot of slots) {
      const fit = fitOf(storyAt(slot), report, query, this.#threshold);
      if (fit > best) [chosen, best] = [storyAt(slot), fit];
    }
    return chosen;
  }
}
