// A release fills a data folder and stops; today's code opens it. `toMatchObject` is the comparison throughout: all
// that the release said must still be said, lists keep their length and order, and fields may be added.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { duckdb } from "../support/duckdb.ts";
import { temporaryFolders } from "../support/temporary-folder.ts";
import { answerTo, collectAnswers, SEARCHES, searchPath } from "./answers.ts";
import { decodeRecords, GARBLED, readRecords } from "./broker.ts";
import { buildRelease, PROJECT } from "./build-release.ts";
import { fill, TITLES } from "./fill.ts";
import { startFreshet } from "./freshet.ts";
import { startPublishers } from "./publishers.ts";
import { startReceivers } from "./receivers.ts";
import { RELEASES } from "./releases.ts";
import { delivered, poll, settle } from "./waiting.ts";

// A first run installs the release's packages, and perhaps Kafka.
const SET_UP_MS = 900_000;

const newFolder = temporaryFolders();
const distinct = (rows, field) => new Set(rows.map((row) => row[field]));
const changesIn = (decoded) => Object.values<any>(decoded).flatMap((r) => (r.topic === "changes" && r.value) || []);

test("a release that the clone's history lacks is a failure that says what to do", async () => {
  await expect(buildRelease({ version: "0.0.1", commit: "1".repeat(40) })).rejects.toThrow(/0\.0\.1.*--unshallow/);
});

// The tests share one upgraded folder, and go from those that only read it to those that change it.
describe.each(RELEASES)("a data folder of release $version", (release) => {
  const [data, exported] = [newFolder(), newFolder()];
  const before: any = { answers: {} };
  let web, receivers, old, today, keys, channels, sources, erasedId, operator, harbour;

  const exportChanges = (freshet) => freshet.json("export", "changes", "--dir", exported);
  const oldList = (holder, list) => before.answers[holder][`${list}limit=1000`].body.data;

  async function expectOldAnswers(paths = /./) {
    for (const [holder, answers] of Object.entries<any>(before.answers)) {
      for (const path of Object.keys(answers).filter((path) => paths.test(path))) {
        expect(await answerTo(today.as(keys[holder]), path), `${path} for the ${holder}`).toMatchObject(answers[path]);
      }
    }
  }

  async function expectRebuildContent() {
    const { code, stdout, stderr } = await today.cli("rebuild", "--check");
    expect(code, stdout + stderr).toBe(0);
  }

  beforeAll(async () => {
    web = await startPublishers();
    receivers = await startReceivers();
    const settings = { FRESHET_ALLOW_PRIVATE: "127.0.0.1/32", ...receivers.services.env };

    old = await startFreshet(await buildRelease(release), data, settings);
    ({ keys, channels, sources, erasedId } = await fill(old, web, receivers));
    before.export = await exportChanges(old);
    before.records = await decodeRecords(await readRecords(old), old.library.createDecoder());
    for (const holder of ["operator", "writer"]) {
      before.answers[holder] = await collectAnswers(old.as(keys[holder]), changesIn(before.records));
    }
    for (const holder of ["reader", "revoked"]) {
      before.answers[holder] = { "/me": await answerTo(old.as(keys[holder]), "/me") };
    }
    expect(await old.stop()).toMatchObject({ code: 0 });

    today = await startFreshet(PROJECT, data, settings);
    [operator, harbour] = [today.as(keys.operator), today.as(keys.writer)];
    await settle(today);
  }, SET_UP_MS);

  afterAll(async () => {
    await Promise.all([old?.stop(), today?.stop()]);
    await Promise.all([web?.stop(), receivers?.stop()]);
  });

  test("holds some of everything, so that no comparison is of nothing with nothing", () => {
    expect(old.status.version).toBe(release.version);
    const changes = changesIn(before.records);
    expect(distinct(changes, "change")).toEqual(new Set(["created", "revised", "withdrawn"]));
    expect(distinct(changes, "origin")).toEqual(new Set(["backlog", "live", "replay"]));
    expect([...distinct(Object.values(before.records), "topic")]).toEqual(
      expect.arrayContaining(["snapshots", "items", "changes", "sources", "alerts"]),
    );
    const deliveries = [...oldList("operator", "/deliveries?"), ...oldList("writer", "/deliveries?")];
    expect(distinct(deliveries, "status")).toEqual(new Set(["sent", "pending", "retrying", "failed", "disabled"]));
    expect(distinct(oldList("operator", "/alerts?held=true&"), "held_reason")).toEqual(new Set(["old", "duplicate"]));
    expect(distinct(oldList("operator", "/dead-letters?"), "stage")).toEqual(new Set(["sink", "notifier"]));
    expect(SEARCHES.filter((query) => !before.answers.operator[searchPath(query)].body?.data.length)).toEqual([]);
    const refused = Object.keys(before.answers.operator).filter((path) => before.answers.operator[path].status !== 200);
    expect(refused.filter((path) => !path.startsWith("/items/"))).toEqual([]);
    expect(before.answers.reader["/me"].body).toMatchObject({ tenant: "harbour", role: "read" });
    expect(before.answers.revoked["/me"].status).toBe(401);
    expect(before.export.rows).toBeGreaterThan(0);
  });

  test("gives every key the same lists, details, revisions and refusals", async () => {
    expect(today.apiKey).toBe(old.apiKey);
    await expectOldAnswers(/^(?!\/items\?q=)/);
  });

  test("gives the same search results", () => expectOldAnswers(/^\/items\?q=/));

  test("keeps every record of every topic, which today's library decodes with the registry or without", async () => {
    const records = await readRecords(today);
    for (const options of [{}, { registryUrl: today.status.schema_registry_url }]) {
      expect(await decodeRecords(records, today.library.createDecoder(options))).toMatchObject(before.records);
    }
  });

  test("passes rebuild --check", expectRebuildContent);

  test("polls with the old secrets, and repeats nothing whether or not a feed's bytes have changed", async () => {
    // The valley is kept for a first poll that has news.
    const { valley, ...polled } = sources;
    const stored = /^\/(items|alerts|deliveries|notices|dead-letters)\?(?!q=)/;

    // A feed that has secrets answers 401 without them.
    expect(distinct(await poll(today, Object.values(polled)), "error")).toEqual(new Set([null]));
    await expectOldAnswers(stored);

    web.reformat();
    expect(distinct(await poll(today, Object.values(polled)), "outcome")).toEqual(new Set(["changed"]));
    await expectOldAnswers(stored);
    expect(await exportChanges(today)).toMatchObject({ rows: 0, file: null });
  });

  describe("once its channels take messages again", () => {
    const titlesAt = (receiver) => receiver.alerts().map(({ item }) => item.title);

    beforeAll(async () => {
      receivers.busy.intercept = () => undefined;
      for (const type of Object.keys(receivers.onceEach)) {
        await operator.patch(`/channels/${channels[type].id}`, { status: "active" });
      }
      await harbour.patch(`/channels/${channels.gone.id}`, { status: "active" });
    });

    test("sends what was waiting once, under the old secrets, and nothing that was sent before", async () => {
      await Promise.all([delivered(operator), delivered(harbour)]);
      expect(receivers.timesTold(TITLES.waiting)).toEqual(receivers.onceEach);
      expect(receivers.timesTold(TITLES.sent)).toEqual(receivers.onceEach);
      expect(titlesAt(receivers.busy)).toEqual([TITLES.ferrySent, TITLES.ferryWaiting]);

      // A receiver drops repeats by this id, so both versions' attempts must share it.
      const attempts = receivers.busy.requests.filter(({ raw }) => raw.includes(TITLES.ferryWaiting));
      expect(new Set(attempts.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
    });

    test("releases a held alert", async () => {
      const held = oldList("operator", "/alerts?held=true&").find(({ held_reason }) => held_reason === "old");
      expect(receivers.timesTold(TITLES.old).webhook).toBe(0);
      await operator.post(`/alerts/${held.id}/release`);
      await delivered(operator);
      expect(receivers.timesTold(TITLES.old)).toEqual(receivers.onceEach);
    });

    test("retries dead letters, and keeps the one that cannot be read", async () => {
      expect(receivers.timesTold(TITLES.refused)).toEqual({ ...receivers.onceEach, slack: 0 });
      for (const [holder, api] of Object.entries<any>({ operator, writer: harbour })) {
        await api.post("/dead-letters/retry", { ids: oldList(holder, "/dead-letters?").map(({ id }) => id) });
        await delivered(api);
      }
      await settle(today);

      expect(receivers.timesTold(TITLES.refused)).toEqual(receivers.onceEach);
      expect(titlesAt(receivers.gone).sort()).toEqual([TITLES.ferrySent, TITLES.ferryWaiting].sort());
      expect(await operator.list("/items?q=early")).toMatchObject([{ title: TITLES.early }]);
      expect(await harbour.list("/dead-letters")).toEqual([]);
      const left = await operator.list("/dead-letters");
      expect(left).toHaveLength(1);
      expect(await operator.get(`/dead-letters/${left[0].id}`)).toMatchObject({ payload: GARBLED });
    });

    test("alerts once for a new entry, and holds back a copy of an article that the release announced", async () => {
      const alerts = [...(await operator.list("/alerts")), ...(await operator.list("/alerts?held=true"))];
      const known = distinct(alerts, "id");
      const newAlerts = async (path) => (await operator.list(path)).filter(({ id }) => !known.has(id));
      const title = "Flood in the valley";
      web.publish("valley", "news", title);
      web.publish("valley", "quay-copy", "A storm surge, we hear", { link: web.linkOf("quay") });
      await poll(today, [sources.valley]);
      await delivered(operator);

      expect(await newAlerts("/alerts?held=false")).toMatchObject([{ item: { title } }]);
      expect(await newAlerts("/alerts?held=true")).toMatchObject([{ held_reason: "duplicate" }]);
      expect(receivers.timesTold(title)).toEqual(receivers.onceEach);
    });

    test("edits, withdraws and restores the release's items in place", async () => {
      const idOf = (name) => changesIn(before.records).find(({ external_id }) => external_id === name).item_id;
      const title = "The north dam is mended";
      web.publish("status", "north", title);
      web.withdraw("status", "east");
      web.publish("status", "south", "The south gate is back");
      await poll(today, [sources.status]);
      await delivered(operator);

      expect(await operator.list(`/items?source_id=${sources.status.id}`)).toMatchObject([
        { id: idOf("south"), revision: 3 },
        { id: idOf("north"), revision: 3, title },
      ]);
      expect(receivers.timesTold(title)).toMatchObject({ webhook: 1, email: 0 });
    });

    test("continues the export with no gap and no repeat", async () => {
      web.publish("river", "export", "One more for the export");
      await poll(today, [sources.river]);
      expect((await exportChanges(today)).rows).toBeGreaterThan(0);

      const rows = await duckdb(
        `SELECT seq::int AS seq FROM read_parquet('${join(exported, "*.parquet")}') ORDER BY 1`,
      );
      const changes = changesIn(await decodeRecords(await readRecords(today), today.library.createDecoder()));
      const numbers = distinct(
        changes.filter(({ source_id }) => source_id !== erasedId),
        "seq",
      );
      expect(rows.map(({ seq }) => seq)).toEqual([...numbers].sort((a, b) => a - b));
    });

    test("still passes rebuild --check with both versions' changes in it", expectRebuildContent);
  });
});
