import { expect, test } from "vitest";
import { settled } from "../../support/browser.ts";
import { range } from "../../support/sites.ts";
import { rss } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();
const PHONE = { width: 390, height: 844 };

const listedOn = (page) => () => page.locator(".item .name").allInnerTexts();

test("on a phone, items are filtered by source, tag and dates, with controls that fit a finger", async () => {
  const { page, api, open, follow, click, fill } = await world.visit();
  const entry = (title, day) => ({ id: title, title, date: new Date(2026, 2, day, 23, 30) });
  const weir = await follow("weir", rss([entry("Shut", 4), entry("Open", 5)], { title: "Weir ".repeat(20) }));
  await follow("lock", rss([entry("Painted", 4)], { title: "Lock" }));
  await api("PATCH", `/sources/${weir.id}`, { tags: ["water"] });
  await page.setViewportSize(PHONE);
  await open("/items?order=published");
  await click("Filters");
  await page.getByLabel("Tag").selectOption("water");
  await expect.poll(listedOn(page)).toEqual(["Open", "Shut"]);
  await click("Source: Any source");
  await fill("Find by title or address", "weir");
  await page.getByRole("button", { name: /^Weir/ }).click();
  await expect.poll(() => page.getByLabel("Tag").inputValue()).toBe("");
  await page.getByLabel("Published").selectOption("dates");
  for (const end of ["From", "To"]) await fill(end, "2026-03-04");
  await expect.poll(listedOn(page)).toEqual(["Shut"]);

  const sizes = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((one) => [one.offsetWidth, one.offsetHeight]));
  expect(Math.min(...(await sizes("button:visible, select, nav a")).flat())).toBeGreaterThanOrEqual(44);
  expect(Math.min(...(await sizes("select")).map(([width]) => width))).toBeGreaterThan(150);
});

test("both ways back from an item find the search, still paused", async () => {
  const { page, api, open, follow, click, fill, sees } = await world.visit();
  const items = ["Weir shut", "Lock open"].map((title) => ({ id: title, title }));
  const { publish } = await follow("feed", rss(items));
  await open("/items");
  await fill("Search items", "weir");
  await expect.poll(listedOn(page)).toEqual(["Weir shut"]);
  await click("Pause");
  await publish(rss([{ id: "new", title: "Weir mended" }, ...items]));
  await expect.poll(async () => (await api("GET", "/items?q=weir")).data).toHaveLength(2);
  for (const goBack of [() => page.goBack(), () => page.locator("a.back").click()]) {
    await click("Weir shut", "link");
    await sees("Revisions");
    await goBack();
    await sees("Paused");
    await settled(page);
    expect([await page.getByLabel("Search items").inputValue(), await listedOn(page)()]).toEqual([
      "weir",
      ["Weir shut"],
    ]);
  }
});

test("after Show more, the keyboard is at the first new row", async () => {
  const { page, open, follow } = await world.visit();
  await follow("feed", rss(range(0, 110).map((id) => ({ id }))));
  await open("/items");
  // The second time, the button itself goes.
  for (const shown of [50, 100]) {
    await page.getByRole("button", { name: "Show more" }).press("Enter");
    await expect.poll(() => page.locator(`.item:nth-child(${shown + 1}) .name:focus`).count()).toBe(1);
  }
});

test("alerts are filtered by source, and every channel's deliveries are in one list", async () => {
  const { page, api, open, follow, click, sees } = await world.visit();
  await api("POST", "/channels", { type: "webhook", name: "Desk", url: world.web.set("/hook", "") });
  await api("POST", "/rules", { name: "Floods", query: "flood" });
  for (const title of ["Weir", "Lock"]) {
    const { publish } = await follow(title, rss([{ id: "old" }], { title }));
    await publish(rss([{ id: title, title: `${title} flood` }, { id: "old" }], { title }));
  }
  const listed = async () => (await page.locator("td.main a").allInnerTexts()).sort();
  await open("/alerts?view=deliveries");
  await expect.poll(listed).toEqual(["Lock flood", "Weir flood"]);
  await sees("To Desk");
  await click("Raised");
  await click("Source: Any source");
  await page.getByRole("button", { name: /^Lock/ }).click();
  await expect.poll(listed).toEqual(["Lock flood"]);
});

test("a failure that was shown to one tenant is not shown to the next", async () => {
  const { page, api, open, follow, click, fill } = await world.visit();
  const { id } = await follow("feed", rss([{ id: "a" }]));
  await open(`/sources/${id}`);
  await api("DELETE", `/sources/${id}`);
  await click("Poll now");
  await page.locator(".toast.failed").waitFor();
  await click("Sign out");
  await fill("API key", await world.freshet.keyFor("next"));
  await click("Sign in");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  expect(await page.locator(".toast").count()).toBe(0);
});

test("an unknown address is a page, and under /api a problem", async () => {
  const { page, sees } = await world.visit();
  expect((await page.goto("/no/such/page")).status()).toBe(404);
  await sees("There is no page at this address");
  const { headers } = await world.freshet.api("GET", "/api/v1/no", undefined, { headers: { accept: "text/html" } });
  expect(headers.get("content-type")).toContain("problem+json");
});
