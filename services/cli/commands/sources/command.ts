import type { Command } from "commander";
import { defineErasing } from "../../erasing.ts";
import { defineBackfill } from "./backfill.ts";
import { defineEditing } from "./edit.ts";
import { defineImporting } from "./import.ts";
import { defineArticlePreview } from "./pages.ts";
import { definePreview } from "./preview.ts";
import { defineViewing } from "./view.ts";

export function define(command: Command): void {
  defineEditing(command);
  defineErasing(command, {
    what: "source",
    description: "Delete a source and everything that came from it, for good",
    id: "the source's id; it may have been removed",
    belongings: "items and alerts",
  });
  defineViewing(command);
  definePreview(command);
  defineArticlePreview(command);
  defineImporting(command);
  defineBackfill(command);
}
