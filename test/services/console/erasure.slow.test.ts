import { expect, test } from "vitest";
import { rss } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();

test("a source gets a retention, and an item and then the source are erased", async () => {
  const { page, api, open, follow, click, confirm, fill, sees } = await world.visit();
  const { id } = await follow(
    "river",
    rss([
      { id: "a", title: "Weir shut" },
      { id: "b", title: "Lock open" },
    ]),
  );
  const [weir] = (await api("GET", "/items?q=weir")).data;
  await open(`/items/${weir.id}`);
  await click("Erase");
  await confirm("Erase");
  await sees("Lock open");
  expect((await api("GET", "/items")).data).toMatchObject([{ title: "Lock open" }]);

  await open(`/sources/${id}`);
  await click("Edit");
  await fill("Days to keep items", "90");
  await click("Save");
  await expect.poll(() => api("GET", `/sources/${id}`)).toMatchObject({ retention_days: 90 });
  await click("Erase");
  await confirm("Erase");
  await page.waitForURL("**/sources");
  expect([(await api("GET", "/sources")).data, (await api("GET", "/items")).data]).toEqual([[], []]);
});
