import type { Command } from "commander";
import { defineErasing } from "../history/erase.ts";
import { defineEditing } from "./edit.ts";
import { defineImporting } from "./import.ts";
import { defineViewing } from "./view.ts";

export function define(command: Command): void {
  defineEditing(command);
  defineErasing(command);
  defineViewing(command);
  defineImporting(command);
}
