import type { StorySummary } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";

export const storyHref = (id: number) => `/items/stories/${id}`;
export const storyName = ({ id, title }: StorySummary) => title || `Story ${id}`;
export const storySize = ({ item_count, source_count }: StorySummary) =>
  `${counted(item_count, "item")} from ${counted(source_count, "source")}`;
