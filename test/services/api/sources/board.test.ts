import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../../support/pipeline.ts";
import { insertSource } from "../../../support/records.ts";

let freshet;

/** `silent` and `gap` are in hours. */
const SOURCES = [
  { title: "alder", items: 5, gap: 1, silent: 3, tags: ["North"] },
  { title: "Birch", items: 5, gap: 24, silent: 8, failures: 2 },
  { title: "cedar", items: 9, gap: 7, silent: 100 },
  { title: "Dogwood", items: 0 },
  { title: "樹".repeat(500), items: 0 },
];

beforeAll(async () => {
  freshet = await startPipeline({ services: ["api"] });
  await insertSource(freshet.db, { tenant: "other" });
  for (const { title, items, gap, silent, failures = 0, tags = [] } of SOURCES) {
    const id = await insertSource(freshet.db, { tags });
    await freshet.db.query("UPDATE sources SET title = $2, state = 'active' WHERE id = $1", [id, title]);
    if (!gap) continue;
    await freshet.db.query(
      `WITH progress AS (INSERT INTO source_progress (source_id, live_items, newest_published_at)
                         VALUES ($1, $2, date_trunc('second', now()) - make_interval(hours => $3)))
       UPDATE source_polls SET answered_at = date_trunc('second', now()), checked_at = now(), cadence = $4, failures = $5
       WHERE source_id = $1`,
      [id, items, silent, { gapSeconds: gap * 3600 }, failures],
    );
  }
});
afterAll(() => freshet.stop());

const list = (query) => freshet.api("GET", `/api/v1/overview/sources?${query}`);

/** The first letter of each title, read one source to a page. */
async function walk(query) {
  let [letters, cursor] = ["", ""];
  do {
    const { body } = await list(`${query}&limit=1&cursor=${cursor}`);
    letters += body.data.map(({ title }) => title[0]).join("");
    cursor = body.next_cursor;
  } while (cursor);
  return letters;
}

test.each([
  ["sort=name", "aBcD樹"],
  ["sort=name&direction=descending", "樹DcBa"],
  ["sort=condition", "BacD樹"],
  ["sort=items&direction=descending", "cBa樹D"],
  ["sort=gap", "acBD樹"],
  ["sort=newest&direction=descending", "aBc樹D"],
  ["sort=drift", "BacD樹"],
  ["sort=drift&direction=descending", "caB樹D"],
  ["sort=checked", "aBcD樹"],
  ["condition=failing", "B"],
  ["tag=north", "a"],
  ["q=WOOD", "D"],
  ["q=%25", ""],
])("%s gives each of the tenant's sources once, unknown values last", async (query, letters) => {
  expect(await walk(query)).toBe(letters);
});

test("drift is the silence in usual gaps", async () => {
  const { body } = await list("");
  expect(body.data.map(({ drift }) => drift)).toEqual([3, 8 / 24, 100 / 7, null, null]);
});

test("a cursor of another order is refused", async () => {
  const { body } = await list("sort=gap&limit=1");
  expect((await list(`sort=drift&cursor=${body.next_cursor}`)).status).toBe(400);
});

test("a source whose bytes are not UTF-8 shows that cause", async () => {
  const [{ id }] = (await list("q=alder")).body.data;
  await freshet.db.query(
    `INSERT INTO source_readings (source_id, stamp, caught_up, cut_off, feed)
     VALUES ($1, 1, true, false, '{"encoding_fault": "It is not UTF-8."}')`,
    [id],
  );
  expect((await list("q=alder")).body.data[0].error).toContain("not UTF-8");
});
