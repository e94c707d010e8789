import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runChaos } from "./chaos.ts";
import { checkNamed, violationsIn } from "./checks.ts";
import { createTeardown } from "./teardown.ts";

const edited = ({ revisions }) => revisions.find(({ revision, title }) => revision === 2 && title);
const inCalm = (evidence) => ({ ...evidence.received.find(({ taken }) => taken), answered: true, round: 0 });

/** Ways to falsify the evidence, by the check that must notice. */
const FORGERIES: [string, string, (evidence) => unknown][] = [
  ["1.", "an item that was never stored", (e) => e.snapshots[0].titles.set("lost", "Lost")],
  ["1.", "a dead letter of a sound record", (e) => e.deadLetters.push({ place: "items 0 -1" })],
  ["Pages", "a missing article", (e) => e.articles.pop()],
  ["Pages", "an old article in last place", (e) => e.articleRecords.push({ ...e.articleRecords[0], stamp: 1 })],
  ["2.", "a missing row", (e) => e.rows.pop()],
  ["2.", "a second row", (e) => e.rows.push(e.rows[0])],
  ["2.", "a second revision", (e) => e.revisions.push(e.revisions[0])],
  ["3.", "a missing event", (e) => Object.assign(e, { events: e.events.filter(({ seq }) => seq !== 1) })],
  ["3.", "an old event in last place", (e) => e.events.push(e.events.find(({ key }) => key === edited(e).key))],
  ["4.", "a second alert", (e) => e.alerts.push(e.alerts[0])],
  ["4.", "a missing rule", (e) => e.alerts[0].rules.pop()],
  ["5.", "a missing message", (e) => e.expected.messages.push("north/desk https://example.com/lost")],
  ["5.", "a repeat under a new id", (e) => e.received.push({ ...e.received[0], id: "new" })],
  ["5.", "a repeat with no cause", (e) => e.received.unshift(inCalm(e))],
  ["6.", "an alert from a replay", (e) => Object.assign(e.alerts[0], { origin: "replay" })],
  [
    "6.",
    "a message from the backlog",
    (e) => e.received.push({ ...inCalm(e), message: "north/desk https://example.com/s1" }),
  ],
  ["7.", "an older stamp", (e) => Object.assign(edited(e), { stamp: 1 })],
  ["8.", "half a snapshot", (e) => e.reads.push({ isOwner: true, status: 200, isWhole: false })],
  ["9.", "a poison record that vanished", (e) => e.deadLetters.splice(0)],
  ["10.", "a read by another tenant", (e) => e.reads.push({ isOwner: false, status: 200 })],
  ["11.", "an item with no story", (e) => Object.assign(e.stories[0], { story_id: null })],
  ["11.", "a story that changed", (e) => e.storyRecords.push({ ...e.storyRecords[0], story_id: -1 })],
  ["Search", "an item that is not found", (e) => e.searches[0].found.pop()],
  ["Search", "another tenant's item", (e) => e.searches[0].found.push(e.searches.at(-1).stored[0])],
  ["Search", "an item that was missed for a while", (e) => Object.assign(e.lookUps[0], { isMissing: true })],
  ["Flow", "a slow recovery", (e) => Object.assign(e, { limitSeconds: -1 })],
  ["Services", "a crash", (e) => e.crashes.push("sink exited")],
];

// The sites use several loopback addresses, which only Linux has by default.
describe.runIf(process.platform === "linux")("one fault of each kind", () => {
  const teardown = createTeardown();
  let evidence;

  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "freshet-chaos-"));
    teardown.defer(() => rmSync(folder, { recursive: true }));
    const gathered = await runChaos({ seed: "1", overlap: 18, folder, defer: teardown.defer, say: console.log });
    // Flow must return, but how soon depends on the machine: `npm run chaos` holds it to the limit.
    evidence = { ...gathered, limitSeconds: Number.POSITIVE_INFINITY };
  }, 900_000);
  afterAll(teardown.run);

  test("breaks no guarantee", () => {
    expect(violationsIn(evidence)).toEqual({});
  });

  test.each(FORGERIES)("check %s would notice %s", (start, _what, forge) => {
    const forged = structuredClone(evidence);
    forge(forged);
    expect(violationsIn(forged)).toHaveProperty([checkNamed(start)]);
  });
});
