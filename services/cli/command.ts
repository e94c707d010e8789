import type { Command } from "commander";

export interface CommandEntry {
  summary: string;
  /** Only the command that runs is loaded, so that each starts quickly. */
  load(): Promise<{ define(command: Command): void }>;
}

export type Commands = Record<string, CommandEntry>;
