import { cleanTags } from "../sources/labels.ts";

export const foldTag = (tag: string) => tag.toLowerCase();

export const hasTag = (tags: readonly string[], tag: string) => tags.some((own) => foldTag(own) === foldTag(tag));

/** The tags with some taken away and some added. The result may be longer than a source's tags may be. */
export function retagged(tags: readonly string[], added: readonly string[], removed: readonly string[]): string[] {
  const kept = tags.filter((tag) => !hasTag(removed, tag));
  return [...kept, ...cleanTags(added).filter((tag) => !hasTag(kept, tag))];
}

/** The new name takes the place of the old one, and is not listed twice. */
export function withTagRenamed(tags: readonly string[], from: string, to: string): string[] {
  return [...new Set(tags.map((tag) => (hasTag([from, to], tag) ? to : tag)))];
}

export interface TagUse {
  name: string;
  sources: number;
  rules: number;
}

/** Each tag under its first spelling, in alphabetical order, from the lists of tags that sources and rules have. */
export function countTags(lists: Record<"sources" | "rules", string[][]>): TagUse[] {
  const uses = new Map<string, TagUse>();
  for (const owner of ["sources", "rules"] as const) {
    for (const tags of lists[owner]) {
      for (const [folded, name] of new Map(tags.map((tag) => [foldTag(tag), tag]))) {
        const use = uses.get(folded) ?? { name, sources: 0, rules: 0 };
        use[owner]++;
        uses.set(folded, use);
      }
    }
  }
  return [...uses.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}
