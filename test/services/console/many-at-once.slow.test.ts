import { expect, test } from "vitest";
import { violations } from "../../support/browser.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();

test("a file is previewed and applied, its sources are edited together, and its rule is published", async () => {
  const { page, api, open, click, confirm, fill, sees } = await world.visit();
  const feeds = Array.from(
    { length: 60 },
    (_, n) => `- {url: "${world.web.url}/${n}.xml", state: paused, tags: [coast]}`,
  );
  const file = `sources:\n${feeds.join("\n")}\nrules:\n- {name: Dams, query: dam, tags: [coast]}\n`;
  const tags = async () => (await api("GET", "/tags")).data.map(({ name, sources, rules }) => [name, sources, rules]);

  await open("/config");
  await fill("YAML", file.replace("query", "qeury"));
  await click("Preview");
  await sees("rules, entry 1 (Dams)");
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "a.yaml", mimeType: "", buffer: Buffer.from(file) });
  await expect.poll(() => page.getByLabel("YAML").inputValue()).toBe(file);
  // Otherwise the same file could not be chosen again after an edit.
  expect(await page.getByLabel("File", { exact: true }).inputValue()).toBe("");
  await click("Preview");
  await sees("61 to add");
  expect([await tags(), await violations(page)]).toEqual([[], []]);
  await click("Apply");
  await sees("Made 61 changes");

  await open("/sources?tag=coast");
  await page.getByRole("checkbox").first().check();
  expect(await violations(page)).toEqual([]);
  await click("Select all that match");
  await sees("60 sources selected");
  await click("Edit");
  await fill("Add tags", "old");
  await confirm("Change 60 sources");
  await expect.poll(() => page.getByRole("dialog").count()).toBe(0);
  for (const place of [0, 1]) await page.getByRole("checkbox").nth(place).check();
  await click("Remove");
  await confirm("Remove");
  await expect.poll(async () => (await tags())[1]).toEqual(["old", 58, 0]);

  await click("Tags", "link");
  await click("Rename");
  await fill("Name", "shore");
  await confirm("Save");
  await expect.poll(tags).toEqual([
    ["old", 58, 0],
    ["shore", 58, 1],
  ]);

  await open(`/rules/${(await api("GET", "/rules")).data[0].id}`);
  await click("Feed");
  await click("Publish");
  const url = await page.getByLabel("Atom").inputValue();
  expect((await fetch(url)).status).toBe(200);
  await click("Revoke");
  await page.keyboard.press("Escape");
  await expect.poll(() => page.locator("dialog").count()).toBe(1);
  await click("Revoke");
  await page
    .getByRole("dialog", { name: /^Revoke/ })
    .getByRole("button", { name: "Revoke" })
    .click();
  await page.getByRole("dialog", { name: "Feed" }).getByRole("button", { name: "Publish" }).waitFor();
  expect((await fetch(url)).status).toBe(404);
});
