import type { FactName } from "../anchors.ts";
import type { Document } from "../document.ts";
import { languageCodesOf } from "../facts.ts";
import type { Shelves } from "./shelves.ts";

/** Finds the shelves of an item's source, tags and language, and the one that every item reaches. */
export class FactFinder {
  readonly #shelves: Partial<Record<FactName, Map<string | number, number>>> = {};

  add(field: FactName, value: string | number, shelf: number): void {
    this.#shelves[field] ??= new Map();
    this.#shelves[field].set(value, shelf);
  }

  find(document: Document, sourceId: number, shelves: Shelves): void {
    const { anything, source, tag, language } = this.#shelves;
    shelves.reach(anything?.get(""));
    shelves.reach(source?.get(sourceId));
    if (tag) for (const own of document.tags) shelves.reach(tag.get(own.toLowerCase()));
    if (language) for (const code of languageCodesOf(document.language)) shelves.reach(language.get(code));
  }
}
