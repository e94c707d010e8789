import { expect, test } from "vitest";
import { stepsOf } from "../../../../services/domain/trace/steps.ts";

const at = (ms) => new Date(1e12 + ms);
const revision = {
  ...{ seq: 7, revision: 1, change: "created", origin: "live", replay: 0, snapshot: null, poll: null, waits_for: [] },
  ...{ observed_at: at(0), committed_at: at(20), is_published: true, is_matched: true, letter: null, alert: null },
};
const alert = {
  id: 3,
  rules: ["Floods"],
  held_reason: null,
  created_at: at(30),
  released_at: null,
  withheld: [],
  deliveries: [],
};
const delivery = { id: 5, channel_name: "Desk", created_at: at(30), last_error: "HTTP 410", attempts: [] };
const attempt = (number, result, start) => ({ number, result, started_at: at(start), duration_ms: 5 });
const sending = (fields) => ({ alert: { ...alert, deliveries: [{ ...delivery, ...fields }] } });

test.each<[string, object, string]>([
  ["not yet relayed", { is_published: false }, "waiting"],
  ["Kafka away", { is_matched: null }, "no_alert"],
  ["a dead letter", { letter: { id: 1, error: "Bug", failed_at: at(40) } }, "failed+40"],
  ["its page is awaited", { waits_for: ["article"] }, "waiting"],
  ["held back", { alert: { ...alert, held_reason: "old" } }, "matched+30 held+30"],
  [
    "released",
    { alert: { ...alert, held_reason: "old", released_at: at(90) } },
    "matched+30 held+30 released+90 skipped",
  ],
  [
    "sent at the second attempt",
    sending({ status: "sent", attempts: [attempt(1, "failed", 40), attempt(2, "sent", 1000)] }),
    "matched+30 queued+30 attempted+45 sent+1005",
  ],
  ["sent, with its attempts pruned", sending({ status: "sent", sent_at: at(70) }), "matched+30 queued+30 sent+70"],
  ["given up", sending({ status: "disabled" }), "matched+30 queued+30 failed"],
])("%s", (_name, facts, expected) => {
  const steps = stepsOf({ ...revision, ...facts } as any);
  const told = steps.map(({ step, elapsed_ms }) => (elapsed_ms === null ? step : `${step}+${elapsed_ms}`));
  expect(told.join(" ")).toBe(`written+0 stored+20 ${expected}`);
});

test.each([
  [1, "created", "before freshet followed"],
  [2, "revised", "reading the feed afresh"],
  [2, "withdrawn", "A withdrawal"],
])("backlog says why it raised no alert: revision %i, %s", (number, change, cause) => {
  expect(stepsOf({ ...revision, origin: "backlog", revision: number, change } as any).at(-1)?.detail).toContain(cause);
});
