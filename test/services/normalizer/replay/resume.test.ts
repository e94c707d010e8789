import { afterEach, beforeEach, expect, test } from "vitest";
import { runCli, spawnCli } from "../../../support/cli.ts";
import { replay, replayEnd, settle, whileRunning } from "../../../support/history.ts";
import { isDrained, until } from "../../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { countRows } from "../../../support/tables.ts";
import { rss } from "../../../support/web.ts";

const ITEMS = 6000;

let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox();
  await whileRunning(
    sandbox,
    async (pipeline) => {
      for (let count = 0; count < ITEMS; count += 1500) {
        const entries = Array.from({ length: 1500 }, (_, id) => ({ id }));
        await sendSnapshot(pipeline.bus, await insertSource(pipeline.db), rss(entries));
      }
      await settle(pipeline);
      // Today's normalizer now reads every entry differently.
      await pipeline.db.query("UPDATE sources SET kind = 'post'");
    },
    ["normalizer", "sink"],
  );
});
afterEach(() => sandbox.remove());

test("an apply keeps to the sink's pace, and another normalizer finishes it after a crash", async () => {
  const { body } = await whileRunning(sandbox, ({ api }) => api("POST", "/api/v1/replays", { apply: true }), ["api"]);
  await whileRunning(
    sandbox,
    async ({ db, bus }) => {
      const normalizer = spawnCli(["serve", "normalizer"], sandbox.env);
      await until(
        async () => (await db.query("SELECT FROM replays WHERE state = 'applying' AND work_done = 3000")).length,
      ).finally(() => normalizer.kill());
      const published = (await bus.admin.ranges("items")).reduce((total, { to }) => total + to, 0);
      expect(published).toBe(ITEMS + 3000);
      await db.query("UPDATE replays SET leased_until = now()");
    },
    [],
  );
  await whileRunning(sandbox, async ({ api, db }) => {
    expect(await replayEnd(api, body.id)).toMatchObject({ state: "done", snapshots: 4, counts: { changed: ITEMS } });
    expect(await db.query("SELECT kind, revision, count(*) FROM items GROUP BY 1, 2")).toEqual([
      { kind: "post", revision: 2, count: ITEMS },
    ]);
    await expect.poll(() => countRows(db, "replay_results")).toBe(1000);
  });
});

test("a normalizer that is killed while reading loses nothing and counts nothing twice", async () => {
  const { body } = await whileRunning(sandbox, ({ api }) => api("POST", "/api/v1/replays", {}), ["api"]);
  await whileRunning(
    sandbox,
    ({ db }) =>
      db.transaction(async (tx) => {
        // Holds up one partition, while the other is read.
        await tx.query(
          "SELECT FROM sources WHERE id = 1 FOR UPDATE; SET LOCAL idle_in_transaction_session_timeout = 0",
        );
        const normalizer = spawnCli(["serve", "normalizer"], sandbox.env);
        await until(async () => (await db.query("SELECT FROM replays WHERE snapshots = 2")).length).finally(() =>
          normalizer.kill(),
        );
        await tx.query("UPDATE replays SET leased_until = now()");
      }),
    [],
  );
  await whileRunning(sandbox, async ({ api }) => {
    expect(await replayEnd(api, body.id)).toMatchObject({ snapshots: 4, counts: { changed: ITEMS, unchanged: 0 } });
  });
});

test("a cancelled replay stops, leaves no working rows, and lets the next one run", async () => {
  await whileRunning(
    sandbox,
    async (pipeline) => {
      const { api, db, bus } = pipeline;
      const { body } = await api("POST", "/api/v1/replays", { apply: true });
      await until(
        async () =>
          (await api("GET", `/api/v1/replays/${body.id}`)).body.progress === 0.5 &&
          !(await isDrained(bus, "items", "sink")),
      );
      expect((await runCli(["replay", "cancel", `${body.id}`], pipeline.env)).stdout).toMatch(/^Cancelled/);
      expect([await countRows(db, "replay_sources"), await countRows(db, "replay_plans")]).toEqual([0, 1000]);
    },
    ["normalizer", "api"],
  );
  await whileRunning(sandbox, async (pipeline) => {
    expect((await replay(pipeline)).counts).toMatchObject({ changed: 3000, unchanged: 3000 });
  });
});
