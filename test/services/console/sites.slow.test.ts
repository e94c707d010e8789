import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { headline, listingPage, range } from "../../support/sites.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();

test("a pasted page shows its lists before anything is saved, and another can be chosen later", async () => {
  const { page, api, click, fill, sees } = await world.visit();
  await fill("Address", world.web.set("/press", listingPage(range(0, 8), { date: "2026-03-04" })));
  await click("Follow");
  await page.getByRole("cell", { name: headline(1) }).waitFor();
  expect((await api("GET", "/sources")).data).toEqual([]);
  await click("Follow this");
  await sees(headline(7));

  await click("Choose list");
  await page.getByText("Give CSS selectors").click();
  await fill("Each item, or its link", "aside li[");
  await click("Try");
  await page.getByText("not a CSS selector").waitFor();
  await fill("Each item, or its link", "aside li");
  await click("Try");
  await page.getByRole("cell", { name: "More about popular 4" }).waitFor();
  await click("Follow this");
  await expect
    .poll(async () => (await api("GET", "/sources")).data)
    .toMatchObject([{ reader: { items: "aside li" }, item_count: 13 }]);

  await click("Choose list");
  await page.getByRole("cell", { name: "More about popular 4" }).waitFor();
  await page.getByText("Give CSS selectors").click();
  expect(await page.getByLabel("Each item, or its link").inputValue()).toBe("aside li");
  await page.getByRole("radio", { name: "List of 8 items" }).check();
  await api("PATCH", `/sources/${(await api("GET", "/sources")).data[0].id}`, { reader: { type: "page" } });
  await click("Follow this");
  await page.getByText("changed elsewhere").waitFor();
});

test("a JSON list is offered as one, though its address looks like a feed's", async () => {
  const { api, click, fill, sees } = await world.visit();
  const flaws = [1, 2, 3].map((id) => ({ id, title: `Flaw ${id}` }));
  await fill("Address", world.web.set("/flaws.json", JSON.stringify({ flaws })));
  await click("Follow");
  await click("Follow this");
  await sees("You now follow");
  await expect.poll(async () => (await api("GET", "/items")).data).toHaveLength(3);
});

test("the command line previews a page, and follows a choice by its number", async () => {
  const url = world.web.set("/notices", listingPage(range(0, 4), { date: "2026-03-04" }));
  const cli = (...args) => runCli(["sources", ...args], world.freshet.env);
  expect((await cli("add", url)).stderr).toContain("freshet sources preview");
  expect((await cli("preview", url)).stdout).toMatch(/^1\. 4 items from the page's list.*report 3.*2\. 5 items/s);
  const { reader } = JSON.parse((await cli("add", url, "--choice", "2", "--json")).stdout);
  const saved = await runCli(
    ["normalize", "--page", "--items", reader.items, "--url", url, "-"],
    {},
    { input: listingPage([1]) },
  );
  expect(
    saved.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).title),
  ).toEqual(range(0, 5).map((n) => `More about popular ${n}`));
});
