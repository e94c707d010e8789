import type { ReactNode } from "react";
import { sentence } from "../format/text.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

/** One colour for each state, wherever it shows. A state that is not listed is plain. */
const STATES: Record<Exclude<Tone, "plain">, string[]> = {
  good: ["ok", "active", "sent", "done", "completed", "imported", "changed", "created", "alerted", "add"],
  info: ["pending", "queued", "reading", "applying", "importing", "new", "revised", "change"],
  warn: [
    "behind",
    "waiting",
    "stale",
    "retrying",
    "throttled",
    "no_feed",
    "no_sources",
    "gap",
    "duplicate",
    "renamed",
    "old",
    "copy",
    "story",
    "excluded",
  ],
  bad: [
    "failing",
    "failed",
    "failed_validation",
    "gone",
    "disabled",
    "unreachable",
    "rejected",
    "invalid",
    "withdrawn",
    "withdraw",
  ],
};

const LABELS: Record<string, string> = {
  ok: "Healthy",
  no_feed: "Unreadable",
  gap: "Missed entries",
  stale: "Gone quiet",
};

export const stateLabel = (state: string) => LABELS[state] ?? sentence(state);

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function State({ of }: { of: string }) {
  const tone = Object.entries(STATES).find(([, states]) => states.includes(of))?.[0] ?? "plain";
  return <span className={`badge state ${tone}`}>{stateLabel(of)}</span>;
}
