import type { Stage } from "../../../schemas/stages.ts";
import { causeOfBacklog, causeOfHolding } from "../alerts/wording.ts";
import type { AlertFacts, AttemptFacts, DeliveryFacts, RevisionFacts } from "./facts.ts";

export const STEP_NAMES = [
  ...["polled", "written", "stored", "matched", "held", "released", "no_alert"],
  ...["queued", "attempted", "sent", "waiting", "failed", "skipped"],
] as const;

export interface Step {
  revision: number;
  step: (typeof STEP_NAMES)[number];
  stage: Stage | null;
  at: Date | null;
  elapsed_ms: number | null;
  detail: string;
  alert_id: number | null;
  delivery_id: number | null;
}

type Told = Omit<Step, "revision" | "elapsed_ms">;

const told = (step: Step["step"], stage: Stage | null, at: Date | null, detail: string): Told => ({
  step,
  stage,
  at,
  detail,
  alert_id: null,
  delivery_id: null,
});

function arrival({ snapshot, poll, observed_at, origin }: RevisionFacts): Told[] {
  if (!snapshot) return origin === "replay" ? [] : [told("written", null, observed_at, "A producer wrote it.")];
  const answer = poll ? `HTTP ${poll.status}, ${poll.bytes} bytes in ${poll.response_ms} ms. ` : "";
  return [told("polled", "fetcher", observed_at, `${answer}Snapshot ${snapshot.partition}:${snapshot.offset}.`)];
}

function withoutAlert({ revision, origin, change, letter, is_published, is_matched }: RevisionFacts): Told {
  const none = (detail: string) => told("no_alert", "matcher", null, detail);
  if (!is_published) return told("waiting", "relay", null, "The change is not on the changes topic yet.");
  if (origin === "replay") return none("A replay raises no alert.");
  if (change === "withdrawn") return none("A withdrawal raises no alert.");
  if (origin === "backlog") return none(`It raises no alert, because ${causeOfBacklog(revision)}.`);
  if (letter) return told("failed", "matcher", letter.failed_at, `Dead letter ${letter.id}: ${letter.error}`);
  if (is_matched === null) return none("None so far. Kafka is away, so the matcher may have yet to reach it.");
  if (!is_matched) return told("waiting", "matcher", null, "The matcher has yet to reach it.");
  return none(change === "created" ? "No rule matched." : "The edit was news to no rule.");
}

function attemptStep(channel: string, attempt: AttemptFacts): Told {
  const { number, started_at, duration_ms, result, status_code, error } = attempt;
  const outcome = error ?? (status_code ? `status ${status_code}` : result);
  const detail = `${channel}, attempt ${number}, ${duration_ms} ms: ${outcome}`;
  return told(result === "sent" ? "sent" : "attempted", "notifier", new Date(+started_at + duration_ms), detail);
}

function deliveryEnd({ channel_name: channel, status, attempts, ...delivery }: DeliveryFacts): Told[] {
  if (status === "sent") {
    const isTold = attempts.some(({ result }) => result === "sent");
    return isTold ? [] : [told("sent", "notifier", delivery.sent_at, channel)];
  }
  if (status === "pending" || status === "retrying") {
    const next = delivery.next_attempt_at
      ? `due at ${delivery.next_attempt_at.toISOString()}`
      : "the channel is not active";
    return [told("waiting", "notifier", null, `${channel}: ${next}`)];
  }
  return [
    told(status === "skipped" ? status : "failed", "notifier", null, `${channel}: ${delivery.last_error ?? status}`),
  ];
}

const deliverySteps = (delivery: DeliveryFacts): Told[] =>
  [
    told("queued", "notifier", delivery.created_at, delivery.channel_name),
    ...delivery.attempts.map((attempt) => attemptStep(delivery.channel_name, attempt)),
    ...deliveryEnd(delivery),
  ].map((step) => ({ ...step, delivery_id: delivery.id }));

function alertSteps(alert: AlertFacts): Told[] {
  const { id, rules, held_reason, created_at, released_at, deliveries } = alert;
  const held = (detail: string) => told("held", "matcher", created_at, detail);
  const steps = [told("matched", "matcher", created_at, `Alert ${id}: ${rules.join(", ")}`)];
  if (held_reason)
    steps.push(held(`Held back as ${held_reason}: ${causeOfHolding(held_reason, alert.same_as_item_id)}.`));
  for (const { name, reason, same_as_item_id } of held_reason ? [] : alert.withheld)
    steps.push(held(`Held back for ${name}: ${causeOfHolding(reason, same_as_item_id)}.`));
  if (released_at) steps.push(told("released", null, released_at, "A user released it."));
  const isHeld = held_reason !== null && released_at === null;
  if (alert.reached_removed_channel)
    steps.push(told("sent", "notifier", null, "A channel that has since been removed"));
  else if (!isHeld && deliveries.length === 0)
    steps.push(told("skipped", "notifier", null, "It has no channel to go to."));
  return [...steps, ...deliveries.flatMap(deliverySteps)].map((step) => ({ ...step, alert_id: id }));
}

const WAITS = {
  article: told("waiting", "matcher", null, "It waits for its page to be read."),
  story: told("waiting", "grouper", null, "A rule that alerts once for each story waits for its story."),
};

/** One revision's way in the order of the pipeline, with each delivery's steps together. */
export function stepsOf(facts: RevisionFacts): Step[] {
  const { revision, change, origin, replay, seq, committed_at, observed_at, alert, waits_for } = facts;
  const cause = origin === "replay" ? `replay ${replay}` : origin;
  // A replay stores what was polled long before, and that wait is no delay of the pipeline's.
  const began = origin === "replay" ? committed_at : observed_at;
  return [
    ...arrival(facts),
    told("stored", "sink", committed_at, `Change ${seq}: ${change}, ${cause}.`),
    ...(alert ? alertSteps(alert) : []),
    ...(alert || waits_for.length > 0 ? waits_for.map((awaited) => WAITS[awaited]) : [withoutAlert(facts)]),
  ].map((step) => ({ revision, ...step, elapsed_ms: step.at && Math.max(+step.at - +began, 0) }));
}
