import { styleText } from "node:util";
import { type Command, InvalidArgumentError } from "commander";
import { KINDS, type Kind } from "../../../../schemas/item.ts";
import type { FoundItem } from "../../../api/routes/matching/shapes.ts";
import type { Span } from "../../../domain/query/highlight.ts";
import { ApiError, type Wire } from "../../api-client.ts";
import { repeated, wholeNumber } from "../../options.ts";
import { plain } from "../../plain.ts";

export interface ScopeOptions {
  source?: number[];
  tag?: string[];
  kind?: Kind[];
}

function kindOf(text: string): Kind {
  const kind = KINDS.find((known) => known === text.toLowerCase());
  if (!kind) throw new InvalidArgumentError(`Expected one of ${KINDS.join(", ")}.`);
  return kind;
}

export function withScope(command: Command): Command {
  return command
    .option("--source <id>", "only this source (repeatable)", repeated(wholeNumber))
    .option("--tag <tag>", "only sources with this tag (repeatable)", repeated(String))
    .option("--kind <kind>", `only ${KINDS.join(", ")} (repeatable)`, repeated(kindOf));
}

export function rowCount(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError("Expected at least 1.");
  return Number(text);
}

const marked = (spans: Span[]) =>
  spans
    .map(({ text, marked }) => (marked ? styleText("bold", plain(text), { stream: process.stdout }) : plain(text)))
    .join("");

export function printItems(items: Wire<FoundItem>[]): void {
  for (const item of items) {
    const title = item.highlight ? marked(item.highlight.title) : plain(item.title ?? "");
    const facts = [item.published_at, item.source_title ?? `source ${item.source_id}`, item.url].filter(Boolean);
    const lines = [title || "(no title)", plain(facts.join("  ")), marked(item.highlight?.excerpt ?? [])].filter(
      Boolean,
    );
    console.log(`${String(item.id).padEnd(7)} ${lines.join(`\n${" ".repeat(8)}`)}\n`);
  }
}

/** Adds the query, with a mark under the place where the API found fault with it. */
export function pointingAt(query: string | undefined) {
  return (error: unknown): never => {
    const position = error instanceof ApiError && !error.message.includes("keyword") && error.problem.position;
    if (!query || typeof position !== "number") throw error;
    const characters = [...query.replace(/\s/g, " ")];
    throw new Error(`${(error as ApiError).message}\n  ${characters.toSpliced(position - 1, 0, "▶").join("")}`);
  };
}
