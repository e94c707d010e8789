import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { pause } from "../../../../infra/runtime/patience.ts";
import { replay, settle } from "../../../support/history.ts";
import { startPipeline } from "../../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../../support/records.ts";
import { rss } from "../../../support/web.ts";

const [SOURCES, POLLS] = [300, 5];

// So few values make entries share guids, trade titles, leave and come back.
const entry = fc.record({
  id: fc.constantFrom("a", "b", "c", "d"),
  title: fc.constantFrom("Weir", "Ferry", "Lock"),
  link: fc.constantFrom(undefined, undefined, "https://example.com/other"),
  description: fc.constantFrom("Shut", "Open"),
});
const poll = fc.record({
  entries: fc.array(entry, { maxLength: 4 }),
  fault: fc.constantFrom(...Array(8).fill("none"), "cut off", "no feed"),
});
const history = fc.record({ complete: fc.boolean(), polls: fc.array(poll, { minLength: POLLS, maxLength: POLLS }) });

function documentOf({ entries, fault }, complete) {
  const whole = rss(entries, { complete });
  if (fault === "no feed") return "<html>Back soon</html>";
  return fault === "cut off" ? whole.slice(0, -40) : whole;
}

test("whatever feeds did, the normalizer that read them finds nothing to mend in any range", async () => {
  const pipeline = await startPipeline({ services: ["normalizer", "sink", "api"] });
  onTestFinished(pipeline.stop);
  const histories = fc.sample(history, { seed: 8, numRuns: SOURCES });
  for (const _ of histories) await insertSource(pipeline.db);
  const times: Date[] = [];
  for (let round = 0; round < POLLS; round++) {
    await pause(5);
    times.push(new Date());
    await Promise.all(
      histories.map(({ polls, complete }, index) =>
        sendSnapshot(pipeline.bus, index + 1, documentOf(polls[round], complete)),
      ),
    );
  }
  await settle(pipeline);

  for (const [from, to] of [[0], [1], [3], [4], [0, 1], [0, 3], [2, 4]]) {
    const { id, counts } = await replay(pipeline, { since: times[from], until: times[to], prune: true });
    const { data } = (await pipeline.api("GET", `/api/v1/replays/${id}/differences`)).body;
    const found = data.map(({ action, source_id, external_id }) => `${action} ${source_id}:${external_id}`);
    expect.soft({ found, deferred: counts.deferred }, `polls ${from} to ${to}`).toEqual({ found: [], deferred: 0 });
  }
});
