import { PostgrestClient } from "@supabase/postgrest-js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { decodeItemRecord } from "../../../schemas/item-record.ts";
import { isDrained, readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api", "sink"] });
});
afterAll(() => pipeline.stop());

const table = (name = "items", key = pipeline.key): any =>
  new PostgrestClient(`${pipeline.httpUrl}/rest/v1`, { headers: { apikey: key, Authorization: `Bearer ${key}` } }).from(
    name,
  );
const MERGE = { onConflict: "source_id,external_id" };
const IGNORE = { ...MERGE, ignoreDuplicates: true };
const external = (tenant = "default") => insertSource(pipeline.db, { type: "external", tenant });
const row = (source_id, external_id, fields = {}) => ({ source_id, external_id, kind: "post", ...fields });

async function stored(source) {
  await until(() => isDrained(pipeline.bus, "items", "sink"));
  const rows = await pipeline.db.query("SELECT * FROM items WHERE source_id = $1 ORDER BY external_id", [source]);
  return rows.map(({ external_id, title, revision }) => `${external_id} ${title} ${revision}`);
}

test("ignore-duplicates returns the new rows only, under either table name, and keeps what was there", async () => {
  const source = await external();
  const item = {
    source_id: source,
    external_id: "a",
    title: "First",
    url: "https://example.com/a",
    author: "Jo Doe",
    summary: "Text",
    thumbnail_url: "https://example.com/a.jpg",
    published_at: "2026-08-08T12:34:56Z",
    kind: "video",
  };
  expect(await table().upsert(item, IGNORE).select()).toMatchObject({
    status: 201,
    data: [{ ...item, id: expect.any(Number), fetched_at: expect.stringMatching(/Z$/) }],
  });
  const rows = [row(source, "a", { title: "Second" }), row(source, "b", { title: "B" }), row(source, "b")];
  const again = await table("uwufeed_items")
    .upsert(rows, { ...IGNORE, count: "exact" })
    .select("external_id,title");
  expect([again.status, again.count, again.data]).toEqual([201, 1, [{ external_id: "b", title: "B" }]]);
  expect(await table().upsert(rows, IGNORE)).toMatchObject({ status: 201, data: null, error: null });
  expect(await table().upsert([], IGNORE).select()).toMatchObject({ status: 201, data: [] });
  expect(await stored(source)).toEqual(["a First 1", "b B 1"]);
});

test("of racing writers, exactly one is told that it inserted each row", async () => {
  const source = await external();
  const ids = Array.from({ length: 40 }, (_, index) => `${index}`);
  const write = (id, title) =>
    table()
      .upsert([row(source, id, { title }), row(source, `${id}+`, { title })], IGNORE)
      .select();
  const answers = await Promise.all(ids.flatMap((id) => ["x", "y", "z"].map((title) => write(id, title))));
  const claims = answers.flatMap(({ data }) => data).map(({ external_id, title }) => `${external_id} ${title} 1`);
  expect(claims).toHaveLength(80);
  expect(claims.sort()).toEqual((await stored(source)).sort());
});

test("merge-duplicates replaces an item, keeps its id, and adds a revision only for a change", async () => {
  const source = await external();
  const merge = (...titles) =>
    table()
      .upsert(
        titles.map((title) => row(source, "a", { title })),
        MERGE,
      )
      .select();
  const [first, second, same] = [await merge("One"), await merge("Draft", "Two"), await merge("Two")];
  expect([first.status, second.status, same.status]).toEqual([201, 200, 200]);
  expect(second.data).toEqual([{ ...first.data[0], title: "Two" }]);
  expect(same.data).toEqual(second.data);
  expect(await stored(source)).toEqual(["a Two 2"]);
});

test("a merge keeps the fields that it leaves out, also against other merges, and null clears one", async () => {
  const source = await external();
  const merge = (fields) => table().upsert({ source_id: source, external_id: "a", kind: "post", ...fields }, MERGE);
  const summary = "Long. ".repeat(200).trim();
  await merge({ summary, author: "Ada" });
  const fields = {
    title: "Weir",
    url: "https://example.com/a",
    thumbnail_url: "https://example.com/a.png",
    author: null,
  };
  await Promise.all(Object.entries(fields).map(([field, value]) => merge({ [field]: value })));
  expect(await pipeline.db.query("SELECT * FROM analytics.items WHERE source_id = $1", [source])).toMatchObject([
    { ...fields, full_text: summary },
  ]);
});

test("a merge of one field does not undo a merge of them all that is under way", async () => {
  const source = await external();
  const ids = Array.from({ length: 20 }, (_, index) => `${index}`);
  const whole = { title: "All", url: null, author: "Ada", summary: null, thumbnail_url: null, published_at: null };
  for (const id of ids) {
    await Promise.all([whole, { title: "One" }].map((fields) => table().upsert(row(source, id, fields), MERGE)));
  }
  const rows = await pipeline.db.query("SELECT author FROM items WHERE source_id = $1", [source]);
  expect(rows).toEqual(ids.map(() => ({ author: "Ada" })));
});

test("a merge wins over an item stamped by a clock that is ahead", async () => {
  const source = await external();
  await store(pipeline.db, [
    itemRecord(source, "a", { title: "Topic" }, { observed_at: (Date.now() + 60_000) * 1000 }),
  ]);
  await table().upsert(row(source, "a", { title: "HTTP" }), MERGE);
  expect(await stored(source)).toEqual(["a HTTP 2"]);
});

test("a plain insert is all or nothing", async () => {
  const source = await external();
  expect((await table().insert(row(source, "a")).select("external_id").single()).data).toEqual({ external_id: "a" });
  for (const repeated of ["a", "b"]) {
    const { status, error } = await table().insert([row(source, "b"), row(source, repeated)]);
    expect([status, error.code, error.row]).toEqual([409, "23505", 2]);
  }
  expect(await stored(source)).toEqual(["a null 1"]);
});

test("a write is on the items topic, and becomes one live event", async () => {
  const source = await external();
  await table().upsert(row(source, "a"), IGNORE);
  const [record] = (await readTopic(pipeline.bus, "items")).filter(({ key }) => key === `${source}:a`);
  expect((await decodeItemRecord(pipeline.bus.codec, record)).entry?.item).toMatchObject(row(source, "a"));
  const events = async () => (await pipeline.values("changes")).filter((change) => change.source_id === source);
  await expect.poll(events).toMatchObject([{ change: "created", origin: "live" }]);
});

test("text is cleaned and cut, never refused, and what is cut from a summary stays searchable", async () => {
  const source = await external();
  const fields = {
    title: ` A\0\n b ${"🌊".repeat(600)}`,
    summary: `${"word ".repeat(600_000)}`,
    url: "javascript:void(0)",
    published_at: "2026-08-08 14:34:56.7+02:00",
  };
  const { data } = await table()
    .upsert([row(source, `${"i".repeat(9000)}1`, fields), row(`${source}`, `${"i".repeat(9000)}2`)], IGNORE)
    .select();
  expect(data.map(({ external_id }) => external_id.length)).toEqual([512, 512]);
  expect(data[0]).toMatchObject({ title: `A b ${"🌊".repeat(496)}`, url: null, published_at: "2026-08-08T12:34:56Z" });
  expect(data[0].summary).toHaveLength(499);
  const [{ full_text }] = await pipeline.db.query("SELECT full_text FROM items WHERE id = $1", [data[0].id]);
  expect(full_text.length).toBeGreaterThan(1_000_000);
});

test.each([
  ["id", 7, "428C9"],
  ["fetched_at", null, "428C9"],
  ["colour", "red", "PGRST204"],
  ["kind", "podcast", "23514"],
  ["kind", undefined, "23502"],
  ["external_id", " ", "23502"],
  ["external_id", 2 ** 60, "22P02"],
  ["title", { text: "A" }, "22P02"],
  ["source_id", 1.5, "22P02"],
  ["published_at", "soon", "22007"],
])("%s: %j refuses the request, naming the row and the field", async (field, value, code) => {
  const source = await external();
  const { status, error } = await table().upsert([row(source, "a"), row(source, "b", { [field]: value })], IGNORE);
  expect(status).toBe(400);
  expect(error).toMatchObject({ code, row: 2, field, message: expect.stringContaining(`Row 2, field "${field}"`) });
  expect(await stored(source)).toEqual([]);
});

test("only a tenant's own external sources can be written, and only with a key that may write", async () => {
  const [own, foreign, feed] = [await external(), await external("other"), await insertSource(pipeline.db)];
  const refusals: string[] = [];
  for (const source of [foreign, 999_999, feed]) {
    const { status, error } = await table().upsert([row(own, "a"), row(source, "a")], IGNORE);
    expect([status, error.row, error.field]).toEqual([403, 2, "source_id"]);
    refusals.push(error.message.replace(/source \d+/, "source N"));
  }
  expect(refusals[0]).toBe(refusals[1]);
  const reader = await pipeline.keyFor("default", "read");
  expect((await table("items", reader).upsert(row(own, "a"), IGNORE)).error.code).toBe("42501");
  expect(await table("items", "wrong").upsert(row(own, "a"), IGNORE)).toMatchObject({
    status: 401,
    error: { code: "PGRST301" },
  });
  expect([await stored(own), await stored(foreign), await stored(feed)]).toEqual([[], [], []]);
});

test("the apikey header alone is enough", async () => {
  const options = { key: null, headers: { apikey: pipeline.key } };
  expect((await pipeline.api("POST", "/rest/v1/items", row(await external(), "a"), options)).status).toBe(201);
});

test("a request that PostgREST would refuse gets its code, and stores nothing", async () => {
  const source = await external();
  const one = row(source, "a");
  const answers = [
    await table("things").upsert(one, IGNORE),
    await table().upsert(one, { onConflict: "url" }),
    await table().upsert(one, IGNORE).select("colour"),
    await table().upsert(one, IGNORE).rollback(),
    await table()
      .upsert([one, row(source, "b")], IGNORE)
      .select()
      .single(),
  ];
  expect(answers.map(({ error }) => error.code)).toEqual(["PGRST205", "42P10", "42703", "PGRST122", "PGRST116"]);
  for (const body of ["{", "null", "[[]]", '"a"', ""]) {
    const answer = await pipeline.api("POST", "/rest/v1/items", body, {
      headers: { "content-type": "application/json" },
    });
    expect([answer.status, answer.body.code]).toEqual([400, "PGRST102"]);
  }
  expect((await pipeline.api("POST", "/rest/v1/items", Array(50_001).fill(one))).status).toBe(413);
  expect(await stored(source)).toEqual([]);
});

test("a write that reached the topic but not the database is stored by the sink, and every change is published", async () => {
  const source = await external();
  await pipeline.db.query(`
    CREATE SEQUENCE attempts;
    CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      IF nextval('attempts') = 1 THEN RAISE 'no room' USING ERRCODE = 'disk_full'; END IF;
      RETURN NEW;
    END $$;
    CREATE TRIGGER fail_once BEFORE INSERT ON item_heads FOR EACH ROW
      WHEN (NEW.source_id = ${source}) EXECUTE FUNCTION fail_once()`);
  expect((await table().upsert(row(source, "a"), IGNORE)).status).toBe(503);
  expect((await table().upsert(row(source, "b"), IGNORE)).status).toBe(201);
  expect(await stored(source)).toEqual(["a null 1", "b null 1"]);
  const published = async () => (await readTopic(pipeline.bus, "changes")).map(({ key }) => key);
  await expect.poll(published).toEqual(expect.arrayContaining([`${source}:a`, `${source}:b`]));
});
