import type { Entry } from "../channels/digest.ts";
import { shorten } from "../channels/shorten.ts";
import type { Delivery } from "./delivery.ts";
import { canShowDigests, digestRoom, type Presentation } from "./envelopes.ts";

export const COLLAPSED = "queue_collapsed";

const RULES_COUNTED = 5;
const number = (count: number) => count.toLocaleString("en");

/** Says what a collapsed queue held, beyond what its digest lists. */
export function describeCollapsed(counts: { name: string | null; count: number }[]): string {
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  const named = counts.flatMap(({ name, count }) => (name ? `${number(count)} for “${shorten(name, 40)}”` : []));
  const shares = named.length > 0 ? `, of them ${named.slice(0, RULES_COUNTED).join(", ")}` : "";
  return `${number(total)} older ${total === 1 ? "message is" : "messages are"} not listed here${shares}. "freshet alerts" has every alert.`;
}

const LONGEST_SUMMARY: Entry = {
  type: "notice",
  notice: {
    id: Number.MAX_SAFE_INTEGER,
    kind: COLLAPSED,
    source: null,
    message: describeCollapsed(Array(RULES_COUNTED).fill({ name: "水".repeat(40), count: 1e9 })),
  },
};

/** The newest deliveries that one digest holds beside its summary. They are given newest first. */
export function keptByCollapse(newest: Delivery[], channel: Presentation): Delivery[] {
  const live = newest.filter(({ content }) => content !== null);
  const entries = [LONGEST_SUMMARY, ...live.flatMap(({ content }) => content ?? [])];
  const room = canShowDigests(channel) ? digestRoom(entries, channel) - 1 : 1;
  const oldestKept = live.length > room ? live[Math.max(room, 1) - 1] : newest.at(-1);
  return oldestKept ? newest.slice(0, newest.indexOf(oldestKept) + 1) : [];
}
