import { ChevronDown, ChevronUp, Layers } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { count } from "../../format/numbers.ts";
import { useFilters } from "../../ui/address.ts";
import { toggled } from "../../ui/form.tsx";
import { storyHref } from "./story-facts.ts";

/** The choice lives in the address, so a list that is opened afresh hides nothing. */
export function FoldSwitch() {
  const filters = useFilters();
  const isOn = Boolean(filters.text("fold"));
  return (
    <button
      type="button"
      className="fold"
      aria-pressed={isOn}
      onClick={() => filters.set({ fold: isOn ? "" : "story" })}
    >
      <Layers />
      Fold by story
    </button>
  );
}

export interface Fold {
  storyId: number;
  others: number;
  isOpen: boolean;
  toggle(): void;
}

/** `fold` is on the row that stands for a story, and `isUnder` on the rows that it was opened to show. */
export type Folded<Row> = Row & { fold?: Fold; isUnder?: boolean };

/** The rows to show. With the switch on, each story has one, where its topmost row was. */
export function useFolded<Row extends object>(rows: Row[], storyOf: (row: Row) => number | null): Folded<Row>[] {
  const [open, setOpen] = useState<number[]>([]);
  if (!useFilters().text("fold")) return rows;
  const stories = new Map<unknown, Row[]>();
  for (const row of rows) stories.set(storyOf(row) ?? row, [...(stories.get(storyOf(row) ?? row) ?? []), row]);
  return [...stories].flatMap(([storyId, members]): Folded<Row>[] => {
    const [top, ...others] = members;
    if (!top || others.length === 0 || typeof storyId !== "number") return members;
    const isOpen = open.includes(storyId);
    const fold = { storyId, others: others.length, isOpen, toggle: () => setOpen(toggled(open, storyId)) };
    return [{ ...top, fold }, ...(isOpen ? others.map((row) => ({ ...row, isUnder: true })) : [])];
  });
}

export function FoldControls({ fold: { storyId, others, isOpen, toggle } }: { fold: Fold }) {
  return (
    <div className="meta">
      <button type="button" className="chip" aria-expanded={isOpen} onClick={toggle}>
        {count(others)} more on this
        {isOpen ? <ChevronUp /> : <ChevronDown />}
      </button>
      <Link href={storyHref(storyId)}>The whole story</Link>
    </div>
  );
}
