// What counts as news. Documents go through the real reader, tables and matcher; only Kafka is left out, for speed.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { listAlerts } from "../../../db/alerts/list.ts";
import { openDatabase } from "../../../db/database.ts";
import { readQueue, saveSettlements } from "../../../db/deliveries/queue.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { insertRule } from "../../../db/rules/rules.ts";
import { BLANK_RULE } from "../../../services/api/routes/rules/input.ts";
import { settleUntried } from "../../../services/domain/deliveries/verdicts.ts";
import { ChangeMatcher } from "../../../services/matcher/match-changes.ts";
import { raiseAlerts } from "../../../services/matcher/raise-alerts.ts";
import { diffSnapshot, savedReading } from "../../../services/normalizer/diff.ts";
import { insertSource, itemRecord, nextStamp, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss } from "../../support/web.ts";

const DAY = 86_400_000;
const start = Math.floor(Date.now() / 3_600_000) * 3_600_000 - 61_000;
const ago = (days) => new Date(start - days * DAY);

let sandbox, db, matcher;
let tenants = 0;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL);
  matcher = new ChangeMatcher(db);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

const matchAfter = async (seq) => raiseAlerts(db, await matcher.match(await changesAfter(db, seq, 10_000)), 7 * DAY);

/** A tenant of its own, with a rule for "dam". */
async function world(settings = {}) {
  const tenant = `t${++tenants}`;
  async function addFeed(options = {}) {
    const id = await insertSource(db, { tenant, ...options });
    let reading = savedReading({ stamp: 0, fingerprints: null, caughtUp: true, readdressed: false } as any);
    async function poll(items, origin = "live") {
      const snapshot = {
        observed_at: nextStamp(),
        url: "https://example.com/feed.xml",
        headers: {},
        compression: "identity",
      };
      const placed: any = { snapshot: { ...snapshot, body: Buffer.from(rss(items)) }, position: null };
      const diff = diffSnapshot(placed, { id, addedAt: 0 } as any, reading)!;
      reading = diff.reading;
      for (const { provenance } of diff.records) if (origin !== "live") Object.assign(provenance, { origin });
      const [first] = await store(db, diff.records);
      if (first) await matchAfter(first.seq - 1);
    }
    async function withdraw(externalId) {
      reading = { ...reading, fingerprints: null };
      await store(db, [itemRecord(id, externalId, null)]);
    }
    return { id, poll, withdraw };
  }
  const addRule = (name, more = {}) =>
    insertRule(db, tenant, { ...BLANK_RULE, name, include_keywords: [name], ...more });
  const feed = await addFeed();
  await addRule("dam", settings);
  const alerts = async (held) => (await listAlerts(db, tenant, { held, limit: 1000 })).reverse();
  return {
    ...feed,
    addFeed,
    addRule,
    alerts,
    raised: async () => (await alerts(false)).map((alert) => alert.external_id),
    held: async () => (await alerts(true)).map((alert) => `${alert.external_id} ${alert.held_reason}`),
    notices: () => db.query("SELECT kind FROM notices WHERE tenant_id = $1", [tenant]),
  };
}

describe("an article", () => {
  it("raises one alert that lists every rule and its words", async () => {
    const { poll, addRule, alerts } = await world();
    await addRule("Mara's boat");
    await addRule("research", { include_keywords: [], query: '"R&D: phase-two"' });
    await addRule("absent");
    const description = `${"Calm water. ".repeat(100)}R&amp;amp;D: phase-two starts at the DAM.`;
    await poll([{ id: "a", title: "Mara&amp;#39;s boat", description }]);
    expect((await alerts(false)).map(({ matches }) => matches.map(({ name, words }) => [name, ...words]))).toEqual([
      [
        ["dam", "DAM"],
        ["Mara's boat", "Mara's boat"],
        ["research", "R&D: phase-two"],
      ],
    ]);
  });

  it("alerts once across feeds, and gains the rules that only the copy matches", async () => {
    const { poll, addFeed, addRule, alerts, held } = await world();
    const other = await addFeed({ tags: ["Coast"] });
    await addRule("opens", { tags: ["coast"] });
    await poll([{ id: "a", title: "Dam opens", link: "https://example.com/dam?utm_source=a", date: ago(1) }]);
    await other.poll([{ id: "b", title: "Look, a dam opens", link: "http://www.example.com/dam/#top", date: ago(0) }]);
    expect((await alerts(false)).map(({ matches }) => matches.map(({ name }) => name))).toEqual([["dam", "opens"]]);
    expect(await held()).toEqual(["b duplicate"]);
  });

  it("alerts once when two matchers meet its copies at the same moment", async () => {
    const { addFeed, raised } = await world();
    const feeds = await Promise.all([1, 2, 3].map(() => addFeed()));
    const items = Array.from({ length: 20 }, (_, id) => ({ id, title: `Dam ${id}` }));
    await Promise.all(feeds.map((feed) => feed.poll(items)));
    expect(await raised()).toHaveLength(20);
  });

  it("alerts in each tenant", async () => {
    for (const { poll, raised } of [await world(), await world()]) {
      await poll([{ id: "a", title: "Dam" }]);
      expect(await raised()).toEqual(["a"]);
    }
  });

  const link = "https://example.com/p/7";
  it.each([
    ["a move to TLS", { link: "http://example.com/p/7" }, { link }],
    ["a corrected headline", { link, title: "Dam opns", date: ago(1) }, { link, title: "Dam opens", date: ago(1) }],
    [
      "a rewritten headline",
      { link, title: "Dam to open", date: ago(1) },
      { link, title: "Crowds at dam", date: ago(1) },
    ],
    [
      "a corrected headline with no date",
      { link, title: "Dam opns", description: "Text" },
      { link, title: "Dam opens", description: "Text" },
    ],
    ["a date that moves", { link, description: "Text", date: ago(1) }, { link, description: "Text", date: ago(0) }],
    ["a tracking fragment", { link: `${link}#x=1`, date: ago(1) }, { link: `${link}#x=2`, date: ago(1) }],
    ["a new link", { link, date: ago(1) }, { link: "https://example.org/dam", date: ago(1) }],
  ])("alerts once under a new guid with %s", async (_, first, second) => {
    const { poll, raised, held } = await world();
    await poll([{ id: "a", title: "Dam", ...first }]);
    await poll([{ id: "b", title: "Dam", ...second }]);
    expect(await raised()).toEqual(["a"]);
    expect(await held()).toHaveLength(1);
  });

  it("alerts under a new guid if only its corrected headline matches", async () => {
    const { poll, raised } = await world();
    await poll([{ id: "a", title: "Dma opens", link, date: ago(1) }]);
    await poll([{ id: "b", title: "Dam opens", link, date: ago(1) }]);
    expect(await raised()).toEqual(["b"]);
  });
});

describe("different items of one feed", () => {
  const home = "https://example.com/";
  const page = "https://example.com/show";
  const cases: [string, any[]][] = [
    [
      "a podcast's home page",
      ["otters", "herons", "eels"].map((name) => ({ link: home, title: `Dam ${name}`, date: ago(1) })),
    ],
    ["a show's page", [1, 2, 3].map((n) => ({ link: page, title: `Dam talk ${n}` }))],
    [
      "a changelog's fragments",
      ["a", "b", "c"].map((name) => ({ link: `${page}#${name}`, title: `Dam ${name}`, date: ago(1) })),
    ],
    ["one title and link, day after day", [3, 2, 1].map((n) => ({ link: page, title: "Dam level", date: ago(n) }))],
    [
      "one title and link, and no date",
      [1, 2, 3].map((n) => ({ link: home, title: "Dam level", description: `${n} m` })),
    ],
    ["one title and no link", [1, 2, 3].map((n) => ({ link: "", title: "Dam level", description: `${n} m` }))],
    ["one text and their own links", [1, 2, 3].map(() => ({ title: "Dam level", description: "Too high" }))],
    [
      "one title and date, and no link",
      ["Low", "High", "Gone"].map((description) => ({ link: "", title: "Dam level", description, date: ago(1) })),
    ],
    ["one title and their own links", [1, 2, 3].map(() => ({ title: "Dam level" }))],
  ];

  it.each(cases)("each alert, though they have %s", async (_, shapes) => {
    const items = shapes.map((shape, id) => ({ id: `e${id}`, ...shape }));
    const [together, inTurn] = [await world(), await world()];
    await together.poll(items);
    for (const item of items) await inTurn.poll([item]);
    expect([await together.raised(), await inTurn.raised()]).toEqual([1, 2].map(() => ["e0", "e1", "e2"]));
  });

  it("alert once each when a second feed carries the same podcast", async () => {
    const { poll, addFeed, raised } = await world();
    const mirror = await addFeed();
    for (const [index, name] of ["otters", "herons", "eels"].entries()) {
      const episode = { id: name, title: `Dam ${name}`, link: home, date: ago(3 - index) };
      for (const send of index % 2 ? [poll, mirror.poll] : [mirror.poll, poll]) await send([episode]);
    }
    expect(await raised()).toEqual(["otters", "herons", "eels"]);
  });
});

describe("what is not new", () => {
  it("leaves no record if it is backlog or replay", async () => {
    const { poll, alerts } = await world();
    await poll([{ id: "a", title: "Dam" }], "backlog");
    await poll([{ id: "b", title: "Dam two" }], "replay");
    expect(await alerts(undefined)).toEqual([]);
  });

  it("is held as old when it slides into the feed, and a date in the future hides nothing", async () => {
    const { poll, raised, held } = await world();
    await poll([{ id: "a", title: "Dam", date: new Date("2099-01-01") }], "backlog");
    await poll([
      { id: "b", title: "Dam today", date: ago(0) },
      { id: "z", title: "Dam long ago", date: ago(730) },
    ]);
    expect([await raised(), await held()]).toEqual([["b"], ["z old"]]);
  });

  it("does not include what was published during two months of sleep", async () => {
    const { id, poll, raised, held } = await world();
    await poll([{ id: "a", title: "Dam", date: ago(61) }], "backlog");
    await db.query("UPDATE item_heads SET fetched_at = $2 WHERE source_id = $1", [id, ago(60)]);
    await poll([{ id: "b", title: "Dam in spring", date: ago(50) }]);
    await poll([
      { id: "c", title: "Dam in summer", date: ago(30) },
      { id: "z", title: "Dam long ago", date: ago(90) },
    ]);
    expect([await raised(), await held()]).toEqual([["b", "c"], ["z old"]]);
  });

  it.each([
    ["dates", (n) => ({ date: ago(n / 40) })],
    ["texts", (n) => ({ description: `Text ${n}` })],
  ])("causes one notice when a site renames 200 items and keeps their titles and %s", async (_, kept) => {
    const { poll, raised, held, notices } = await world();
    const archive = (prefix) =>
      Array.from({ length: 200 }, (_, n) => ({ id: prefix + n, title: `Dam ${n}`, ...kept(n) }));
    await poll(archive("old"), "backlog");
    await poll([{ id: "fresh", title: "Dam news", date: ago(0) }, ...archive("new")]);
    expect(await raised()).toEqual(["fresh"]);
    expect(await held()).toEqual(archive("new").map(({ id }) => `${id} renamed`));
    expect(await notices()).toEqual([{ kind: "ids_renamed" }]);
  });

  it("is known by its link when a few undated items of the backlog get new guids", async () => {
    const { poll, raised, held } = await world();
    const links = ["https://example.com/a_b/%e6%b0%b4", "https://example.com/?p=7&utm_source=x"];
    await poll(
      links.map((link, n) => ({ id: `old${n}`, title: `Dam ${n}`, link })),
      "backlog",
    );
    await poll([{ id: "a", title: "Dam 0", link: "http://www.example.com/a_b/%E6%B0%B4/" }]);
    await poll([{ id: "b", title: "Dam 1", link: "http://example.com?p=7" }]);
    expect([await raised(), await held()]).toEqual([[], ["a renamed", "b renamed"]]);
  });

  it("includes an archive that a move rewords, even for a rule that follows edits", async () => {
    const { poll, raised, held } = await world({ alert_on_edits: true });
    const archive = (engine) =>
      [30, 40, 50].map((n) => ({ id: engine + n, title: `Dam ${n}`, description: engine, date: ago(n) }));
    await poll(archive("old"), "backlog");
    await poll(archive("new"));
    expect([await raised(), (await held()).length]).toEqual([[], 3]);
  });

  it("adds nothing when every change is read again, even with a newer rule", async () => {
    const { poll, addRule } = await world({ alert_on_edits: true });
    await poll([
      { id: "a", title: "Dam" },
      { id: "b", title: "Weir" },
    ]);
    await poll([{ id: "a", title: "Dam shut" }]);
    await addRule("weir");
    expect(await matchAfter(0)).toEqual([]);
  });
});

describe("an edit", () => {
  const edit = async (poll, titles) => {
    for (const title of titles) await poll([{ id: "a", title }]);
  };

  it("alerts only when it makes a rule match for the first time", async () => {
    const { poll, addRule, alerts } = await world();
    await addRule("shut");
    await edit(poll, ["Weir", "Dam", "Dam open", "Weir", "Dam", "Dam shut", "Dam is shut"]);
    expect((await alerts(undefined)).map(({ title, is_edit }) => [title, is_edit])).toEqual([
      ["Dam", true],
      ["Dam shut", true],
    ]);
  });

  it("does not alert for backlog that matched all along", async () => {
    const { poll, alerts } = await world();
    await poll([{ id: "a", title: "Dam opns" }], "backlog");
    await edit(poll, ["Dam opens"]);
    expect(await alerts(undefined)).toEqual([]);
  });

  it("alerts each time for a rule that asks, if the words changed", async () => {
    const { poll, alerts } = await world({ alert_on_edits: true });
    await edit(poll, ["Dam: investigating", "Dam: resolved"]);
    await poll([{ id: "a", title: "Dam: resolved", date: ago(0) }]);
    expect((await alerts(false)).map(({ title }) => title)).toEqual(["Dam: investigating", "Dam: resolved"]);
  });

  it("alerts once when two feeds carry it, whichever is first", async () => {
    const { poll, addFeed, alerts } = await world({ alert_on_edits: true });
    const mirror = await addFeed();
    const titles = ["Dam: investigating", "Dam: resolved", "Dam: investigating", "Dam: resolved"];
    for (const [index, title] of titles.entries()) {
      const entry = { id: "a", title, date: ago(1 - index / 10) };
      for (const send of index === 2 ? [mirror.poll, poll] : [poll, mirror.poll]) await send([entry]);
    }
    expect((await alerts(false)).map(({ title }) => title)).toEqual(titles);
  });

  it("is not what a withdrawal and return amount to", async () => {
    const { poll, withdraw, raised } = await world();
    await edit(poll, ["Dam"]);
    await withdraw("a");
    await edit(poll, ["Dam"]);
    expect(await raised()).toEqual(["a"]);
  });
});

describe("what a channel is sent", () => {
  async function withChannel(settings?) {
    const own = await world(settings);
    const [{ id }] = await db.query(
      `INSERT INTO channels (tenant_id, name, type, config_sealed, destination)
       SELECT tenant_id, 'hook', 'webhook', '', '' FROM sources WHERE id = $1 RETURNING id`,
      [own.id],
    );
    const queue = () => readQueue(db, id, { limit: 10, dueOnly: true });
    return {
      ...own,
      queued: async () => (await queue()).map(({ content }: any) => content?.alert.item.title),
      skipAll: async () =>
        saveSettlements(
          db,
          (await queue()).map((delivery) => settleUntried(delivery, "skipped", "Gone")),
        ),
    };
  }
  const link = "https://example.com/dam";

  it("is each wording in turn, when edits have alerts of their own", async () => {
    const { poll, queued } = await withChannel({ alert_on_edits: true });
    for (const title of ["Dam: investigating", "Dam: resolved"]) await poll([{ id: "a", title }]);
    expect(await queued()).toEqual(["Dam: investigating", "Dam: resolved"]);
  });

  it("is the copy that was held back, if the first is withdrawn while it waits", async () => {
    const { poll, addFeed, withdraw, queued } = await withChannel();
    await poll([{ id: "a", title: "Dam opens", link }]);
    await (await addFeed()).poll([{ id: "b", title: "The dam opens", link }]);
    expect(await queued()).toEqual(["Dam opens"]);
    await withdraw("a");
    expect(await queued()).toEqual(["The dam opens"]);
  });

  it.each(["a", "another"])("includes an article that was skipped as withdrawn, once it is back as %s", async (id) => {
    const { poll, withdraw, queued, skipAll, raised } = await withChannel();
    await poll([{ id: "a", title: "Dam opens", link }]);
    await withdraw("a");
    expect(await queued()).toEqual([undefined]);
    await skipAll();
    await poll([{ id, title: "Dam opens", link }]);
    expect([await queued(), await raised()]).toEqual([["Dam opens"], ["a"]]);
  });
});

it("keeps a rule to its sources, tags and kinds, and quiet while it is paused", async () => {
  const { id, poll, addFeed, addRule, alerts } = await world({ is_active: false });
  const tagged = await addFeed({ tags: ["coast"] });
  const limits = {
    source: { source_ids: [id] },
    tag: { tags: ["coast"] },
    video: { kinds: ["video"] },
    article: { kinds: ["article"] },
  };
  for (const [name, limit] of Object.entries(limits)) await addRule(name, { include_keywords: ["dam"], ...limit });
  await poll([{ id: "a", title: "Dam" }]);
  await tagged.poll([{ id: "b", title: "Dam" }]);
  expect((await alerts(false)).map(({ matches }) => matches.map(({ name }) => name))).toEqual([
    ["source", "article"],
    ["tag", "article"],
  ]);
});
