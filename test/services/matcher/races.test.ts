// Matchers that judge one tenant's changes at the same moment.

import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { listAlerts } from "../../../db/alerts/list.ts";
import { releaseAlert } from "../../../db/alerts/release.ts";
import { ALERT_LOCKS } from "../../../db/alerts/verdicts.ts";
import { changesNumbered } from "../../../db/alerts/waiting.ts";
import { openDatabase } from "../../../db/database.ts";
import { insertRule } from "../../../db/rules/rules.ts";
import { eraseSource } from "../../../db/sources/erasure.ts";
import { BLANK_RULE } from "../../../services/api/routes/rules/input.ts";
import { ChangeMatcher } from "../../../services/matcher/match-changes.ts";
import { raiseAlerts } from "../../../services/matcher/raise-alerts.ts";
import { seededRandom } from "../../bench/matching/entries.ts";
import { lockWaiters } from "../../support/databases.ts";
import { until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";

let sandbox, db;
let tenants = 0;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL, 12);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

const raise = (found, through = db) => raiseAlerts(through, found, 86_400_000);
const linked = (name) => ({ title: `Dam ${name}`, url: `https://example.com/news/2041/the-dam-at-${name}` });
const worded = (name) => ({
  title: `Dam ${name}`,
  details: { text: Array.from({ length: 80 }, (_, at) => `${name}x${at}`).join(" ") },
});

/** The database as a matcher sees it that does `meanwhile` between its first verdicts and their saving. */
function interrupted(meanwhile) {
  let done;
  return {
    ...db,
    async query(sql, parameters) {
      if (sql.includes("save_verdicts")) {
        done ??= meanwhile();
        await done;
      }
      return db.query(sql, parameters);
    },
  };
}

const RACES = {
  /** All read the same alerts, and then save one after another. */
  "before they write": (_tenant, [first, ...rest]) =>
    rest.reduce(
      (earlier, found) => () => raise(found, interrupted(earlier)),
      () => raise(first),
    )(),
  /** All have written, or are waiting to write the same row, before any has its turn to commit. */
  async "before they commit"(tenant, batches) {
    const racing = await db.transaction(async (tx) => {
      await tx.query("SELECT pg_advisory_xact_lock($1, hashtext($2))", [ALERT_LOCKS.turn, tenant]);
      const racing = batches.map((found) => raise(found));
      await until(async () => (await lockWaiters(db)).length === batches.length);
      return racing;
    });
    await Promise.all(racing);
  },
};

async function world(settings = {}) {
  const tenant = `t${++tenants}`;
  await insertSource(db, { tenant });
  /** Each rule has a channel of its name. */
  async function addRule(name, more = {}) {
    const [{ id }] = await db.query(
      `INSERT INTO channels (tenant_id, name, type, config_sealed, destination) VALUES ($1, $2, 'webhook', '', '') RETURNING id`,
      [tenant, name],
    );
    await insertRule(db, tenant, { ...BLANK_RULE, name, include_keywords: ["dam"], channel_ids: [id], ...more });
    await db.query("UPDATE rules SET after_seq = 0");
  }
  await addRule("dam", settings);
  const match = async (seqs) => new ChangeMatcher(db).match(await changesNumbered(db, seqs));
  return {
    tenant,
    addRule,
    again: (found) => match(found.map(({ change }) => change.seq)),
    /** The matches of a new source's items. */
    async batch(items, tags: string[] = []) {
      const source = await insertSource(db, { tenant, tags });
      const records = items.map((fields, index) => itemRecord(source, `${index}`, fields));
      return match((await store(db, records)).map(({ seq }) => seq));
    },
    held: async () => (await listAlerts(db, tenant, { held: true, limit: 1000 })).map((alert) => alert.held_reason),
    /** Each delivery, as its channel and its item's title. */
    async sent() {
      const rows = await db.query(
        `SELECT c.name || ': ' || r.title AS line FROM deliveries d JOIN channels c ON c.id = d.channel_id
         JOIN alerts a ON a.id = d.alert_id JOIN alert_outbox o ON o.alert_id = a.id JOIN revisions r USING (item_id, revision)
         WHERE d.tenant_id = $1`,
        [tenant],
      );
      return rows.map(({ line }) => line).sort();
    },
  };
}

describe.each(Object.entries(RACES))("matchers that meet %s", (_name, race) => {
  it.each([
    ["link", linked, "duplicate"],
    ["text", worded, "copy"],
  ])("raise one alert for a %s that they all have, and each its own news", async (_what, item, reason) => {
    const { tenant, batch, sent, held } = await world();
    const batches: any[] = [];
    for (const own of ["a", "b", "c"]) batches.push(await batch([item("shared"), item(own)]));
    await race(tenant, batches);
    expect(await sent()).toEqual(["dam: Dam a", "dam: Dam b", "dam: Dam c", "dam: Dam shared"]);
    expect(await held()).toEqual([reason, reason]);
    const orphans =
      "SELECT FROM alert_signatures WHERE alert_id NOT IN (SELECT id FROM alerts WHERE held_reason IS NULL)";
    expect(await db.query(orphans)).toEqual([]);
  });

  it("raise one alert for a story", async () => {
    const { tenant, batch, sent, held } = await world({ once_per: "story" });
    const batches = [await batch([linked("a")]), await batch([linked("b")]), await batch([worded("c")])];
    const storyId = batches[0][0].change.item_id;
    for (const [one] of batches) {
      one.storyId = storyId;
      await db.query("INSERT INTO item_stories VALUES ($1, $2, NULL, $3, $1, now(), 1, $4)", [
        one.change.item_id,
        storyId,
        one.change.source_id,
        tenant,
      ]);
    }
    await race(tenant, batches);
    expect([await sent(), await held()]).toEqual([[expect.any(String)], ["story", "story"]]);
  });

  it("give one change one alert, which has the rule that only one of them knew", async () => {
    const { tenant, batch, again, addRule, sent, held } = await world();
    const before = await batch([linked("a"), worded("b")]);
    await addRule("new");
    await race(tenant, [before, await again(before), before]);
    expect([await sent(), await held()]).toEqual([["dam: Dam a", "dam: Dam b", "new: Dam a", "new: Dam b"], []]);
  });

  it("both add their rules to an earlier alert", async () => {
    const { tenant, batch, addRule, sent } = await world();
    for (const name of ["east", "west"]) await addRule(name, { tags: [name] });
    await raise(await batch([linked("a")]));
    await race(tenant, [await batch([linked("a")], ["east"]), await batch([linked("a")], ["west"])]);
    const [{ matches }] = await listAlerts(db, tenant, { held: false, limit: 10 });
    expect(matches.map(({ name }) => name).sort()).toEqual(["dam", "east", "west"]);
    expect(await sent()).toEqual(["dam: Dam a", "east: Dam a", "west: Dam a"]);
  });
});

describe("a matcher that is about to save", () => {
  it("judges again only what another has overtaken, and shuts nobody out for it", async () => {
    const { batch } = await world();
    const [slow, quick] = [await batch(["shared", "a", "b"].map(worded)), await batch(["shared", "c"].map(worded))];
    const through = interrupted(() => raise(quick));
    const saved: number[] = [];
    function query(sql, parameters) {
      if (sql.includes("save_verdicts")) saved.push(JSON.parse(parameters[3]).length);
      return through.query(sql, parameters);
    }
    const added = await raise(slow, { query });
    expect(saved).toEqual([3, 1]);
    expect(added.map(({ heldReason }) => heldReason)).toEqual([null, null, "copy"]);
  });

  it("does not hold again an alert that is released", async () => {
    const { tenant, batch, again, addRule, sent, held } = await world();
    await raise(await batch([worded("a")]));
    await addRule("new");
    await raise(await batch([worded("a")]));
    await db.query("UPDATE rules SET is_active = false WHERE tenant_id = $1 AND name = 'new'", [tenant]);
    const copy = await batch([worded("a")]);
    await raise(copy);
    await db.query("UPDATE rules SET is_active = true WHERE tenant_id = $1", [tenant]);
    const [{ id }] = await listAlerts(db, tenant, { held: true, limit: 1 });
    const release = () => db.transaction((tx) => releaseAlert(tx, tenant, id));
    await raise(await again(copy), interrupted(release));
    expect([await sent(), await held()]).toEqual([["dam: Dam a", "dam: Dam a", "new: Dam a"], []]);
  });

  it("stores nothing of a source that is erased, and raises the copy that it had held for it", async () => {
    const { tenant, batch, sent, held } = await world();
    const found = [...(await batch([worded("a")])), ...(await batch([worded("a")]))];
    const erase = () => db.transaction((tx) => eraseSource(tx, tenant, found[0].change.source_id));
    await raise(found, interrupted(erase));
    expect([await sent(), await held()]).toEqual([["dam: Dam a"], []]);
  });

  it("judges again if the commit that overtook it is no longer on record", async () => {
    const { tenant, batch, sent } = await world();
    const [slow, quick] = [await batch([linked("a")]), await batch([linked("a")])];
    const many = "SELECT record_alert_commit($1, ARRAY[key]) FROM generate_series(1, 300) key";
    await raise(
      slow,
      interrupted(() => raise(quick).then(() => db.query(many, [tenant]))),
    );
    expect(await sent()).toEqual(["dam: Dam a"]);
    expect(await db.query("SELECT FROM alert_commits WHERE tenant_id = $1", [tenant])).toHaveLength(256);
  });
});

it.each([1, 2, 3])("tells each rule each piece of news once, however batches overlap (seed %i)", async (seed) => {
  const random = seededRandom(seed);
  const { batch, addRule, sent } = await world();
  await addRule("local", { tags: ["local"] });
  const expected = new Set<string>();
  const batches: any[] = [];
  for (let count = 0; count < 8; count++) {
    const tags = random() < 0.4 ? ["local"] : [];
    const news = new Set(Array.from({ length: 12 }, () => Math.floor(60 * random() ** 2)));
    const items = [...news].map((n) => (n % 2 ? linked : worded)(`n${n}`));
    for (const { title } of items) for (const rule of ["dam", ...tags]) expected.add(`${rule}: ${title}`);
    const found = await batch(items, tags);
    batches.push(...(random() < 0.3 ? [found, found] : [found]));
  }
  await Promise.all(batches.map((found) => raise(found)));
  expect(await sent()).toEqual([...expected].sort());
});
