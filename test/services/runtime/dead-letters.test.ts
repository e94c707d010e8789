import { expect, onTestFinished, test } from "vitest";
import { keepHouse } from "../../../services/sink/housekeeping.ts";
import { isDrained, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, sendSnapshot, store } from "../../support/records.ts";
import { rss } from "../../support/web.ts";

const env = { FRESHET_LOG_LEVEL: "silent", FRESHET_DEAD_LETTERS_KEPT: "2" };

test("a matcher that fails on every match stops, also after a restart, and no alert is lost", async () => {
  const { api, db, bus, context, sandbox, stop } = await startPipeline({ services: ["api", "sink"], env });
  onTestFinished(stop);
  const startMatcher = () => startPipeline({ services: ["matcher"], sandbox, env });
  const source = await insertSource(db);
  await api("POST", "/api/v1/rules", { name: "Floods", include_keywords: ["flood"] });
  await db.query("ALTER TABLE alerts ADD CONSTRAINT broken CHECK (false)");
  // Junk is the record's fault, however much of it there is.
  await bus.send(
    "changes",
    Array.from({ length: 12 }, (_, n) => ({ key: `${source}:junk${n}`, value: Buffer.from("junk") })),
  );
  const title = (n) => `${n % 2 ? "Flood" : "Drought"} in district ${n}`;
  await store(
    db,
    Array.from({ length: 60 }, (_, n) => itemRecord(source, `${n}`, { title: title(n) })),
  );
  const faults = async () =>
    (await api("GET", "/api/v1/dead-letters?limit=100")).body.data.filter((letter) => letter.is_fault);

  const counts: number[] = [];
  for (const _start of [1, 2]) {
    const matcher = await startMatcher();
    const { message } = await matcher.failed.finally(matcher.stop);
    expect(message).toMatch(/^The matcher has stopped.*constraint "broken".*dead-letters retry --stage matcher/);
    await keepHouse(context);
    counts.push((await faults()).length);
  }
  // Each partition's batch may be at a record of its own when the limit is reached.
  for (const count of counts) expect([10, 11, 12]).toContain(count);

  await db.query("ALTER TABLE alerts DROP CONSTRAINT broken");
  onTestFinished((await startMatcher()).stop);
  await api("POST", "/api/v1/dead-letters/retry", { ids: (await faults()).map(({ id }) => id) });
  await expect.poll(() => db.query("SELECT FROM alerts")).toHaveLength(30);
  expect(await faults()).toEqual([]);
});

test("an error page that changes at each poll is one letter with a count, until the feed is back", async () => {
  const { api, db, bus, stop } = await startPipeline({ services: ["api", "normalizer"], env });
  onTestFinished(stop);
  const [source, other] = [await insertSource(db), await insertSource(db)];
  const page = (n) => `<!doctype html><html><body>Request ${n} failed</body></html>`;
  async function lettersAfter(id, ...bodies) {
    for (const body of bodies) await sendSnapshot(bus, id, body);
    await until(() => isDrained(bus, "snapshots", "normalizer"));
    return (await api("GET", `/api/v1/dead-letters?source_id=${id}`)).body.data;
  }

  await lettersAfter(other, page(0));
  const letters = await lettersAfter(source, ...Array.from({ length: 14 }, (_, n) => page(n)), "", page(14));
  expect(letters).toMatchObject([
    { count: 1, error: expect.stringContaining("empty") },
    { count: 15, error: expect.stringContaining("HTML"), is_fault: false },
  ]);
  const { payload } = (await api("GET", `/api/v1/dead-letters/${letters[1].id}`)).body;
  expect(atob(payload)).toContain("Request 14 failed");
  expect(await lettersAfter(source, rss([{ id: "a" }]))).toEqual([]);
  expect(await lettersAfter(other)).toHaveLength(1);
});
