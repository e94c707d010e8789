import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  /** Only the command that runs is loaded, so that each starts quickly. */
  load(): Promise<{ define(command: Command): void }>;
}

export const COMMANDS: Record<string, CommandEntry> = {
  up: {
    summary: "Run all of freshet, with a Kafka and a PostgreSQL of its own unless you name yours",
    load: () => import("./up/command.ts"),
  },
  sources: { summary: "Add, list, edit, import and export sources", load: () => import("./sources/command.ts") },
  tags: { summary: "List and rename the tags of sources", load: () => import("./tags/command.ts") },
  rules: { summary: "Say what to be alerted about, and try it out", load: () => import("./rules/command.ts") },
  alerts: { summary: "List alerts, and release those that were held back", load: () => import("./alerts/command.ts") },
  search: { summary: "Search or list the stored items", load: () => import("./search/command.ts") },
  trend: {
    summary: "Count what queries match over time, or list what is rising",
    load: () => import("./trend/command.ts"),
  },
  channels: {
    summary: "Add, test and manage the places that alerts go to",
    load: () => import("./channels/command.ts"),
  },
  config: { summary: "Keep sources, channels and rules in a YAML file", load: () => import("./config/command.ts") },
  deliveries: { summary: "See what was sent where, and send it again", load: () => import("./deliveries/command.ts") },
  notices: {
    summary: "List notices, such as of a source that keeps failing",
    load: () => import("./notices/command.ts"),
  },
  "dead-letters": {
    summary: "List, show, retry and drop what a stage gave up on",
    load: () => import("./dead-letters/command.ts"),
  },
  secrets: { summary: "Move stored secrets to a new master key", load: () => import("./secrets/command.ts") },
  normalize: {
    summary: "Print a feed's items as NDJSON, without Kafka or Postgres",
    load: () => import("./normalize/command.ts"),
  },
  extract: {
    summary: "Print a page's article as JSON, without Kafka or Postgres",
    load: () => import("./extract/command.ts"),
  },
  stories: {
    summary: "List and show stories and their copies, or group a file of items",
    load: () => import("./stories/command.ts"),
  },
  replay: { summary: "Run stored snapshots through today's normalizer", load: () => import("./replay/command.ts") },
  rebuild: {
    summary: "Restore sources and items from the topics, or compare them",
    load: () => import("./rebuild/command.ts"),
  },
  reindex: {
    summary: "Rebuild the search index while freshet runs",
    load: () => import("./reindex/command.ts"),
  },
  items: {
    summary: "Show an item's revisions and the documents that they came from",
    load: () => import("./items/command.ts"),
  },
  trace: { summary: "Show an item's way from the poll to each delivery", load: () => import("./trace/command.ts") },
  status: {
    summary: "Show each stage's lag and what needs attention; exit 1 if unhealthy",
    load: () => import("./status/command.ts"),
  },
  tail: { summary: "Decode a topic and follow it", load: () => import("./tail/command.ts") },
  export: {
    summary: "Write items, changes, alerts or fetches as Parquet, NDJSON or CSV",
    load: () => import("./export/command.ts"),
  },
  analyst: {
    summary: "Make a PostgreSQL login that can only read the analytics views",
    load: () => import("./analyst/command.ts"),
  },
  topics: { summary: "Print, create and check the topics, groups and ACLs", load: () => import("./topics/command.ts") },
  keys: { summary: "Make, list and revoke API keys", load: () => import("./keys/command.ts") },
  quotas: { summary: "Show and change what a tenant may have", load: () => import("./quotas/command.ts") },
  serve: { summary: "Run services against an existing Kafka and PostgreSQL", load: () => import("./serve/command.ts") },
  migrate: { summary: "Bring the database's schema up to date", load: () => import("./migrate/command.ts") },
};
