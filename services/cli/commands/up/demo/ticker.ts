// The lines that the demo prints.
import { styleText } from "node:util";
import { z } from "zod";
import type { Item } from "../../../../../schemas/item.ts";
import { plain } from "../../../plain.ts";

const alertEvent = z.object({
  type: z.literal("alert.created"),
  data: z.object({
    item: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
    matches: z.array(z.object({ words: z.array(z.string()) })),
  }),
});

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

const clock = (now: Date) => paint("dim", now.toTimeString().slice(0, 8));
const headline = ({ title, summary }: Pick<Item, "title" | "summary">) => plain(title ?? summary ?? "");

export function itemLine(item: Item, source: string, now: Date): string {
  return `${clock(now)}  item   ${item.kind.padEnd(8)} ${headline(item)}  ${paint("dim", plain(source))}`;
}

/** Undefined for a webhook's other events. */
export function alertLine(event: unknown, now: Date): string | undefined {
  const alert = alertEvent.safeParse(event).data?.data;
  if (!alert) return undefined;
  const words = plain(alert.matches.flatMap((match) => match.words).join(", "));
  return `${clock(now)}  ${paint(["bold", "yellow"], `alert  webhook  ${headline(alert.item)}`)}  matched: ${words}`;
}
