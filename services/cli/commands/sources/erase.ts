import type { Command } from "commander";
import { defineErasing as defineFor } from "../../erasing.ts";

export const defineErasing = (sources: Command): void =>
  defineFor(sources, {
    what: "source",
    description: "Delete a source and everything that came from it, for good",
    id: "the source's id; it may have been removed",
    belongings: "items and alerts",
  });
