import { expect, onTestFinished, test } from "vitest";
import { downloaded } from "../../support/browser.ts";
import { SIGNING_KEY } from "../../support/channels/services.ts";
import { startWebhookReceiver } from "../../support/channels/webhook.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { rss } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();

test("a source is added with a header, paused, and its header is replaced", async () => {
  const { page, api, click, fill, sees } = await world.visit();
  const site = await scriptedServer((_, response) => response.end(rss([{ id: "a" }])));
  await fill("Address", `${site.origin}/private`);
  await page.getByText("More options").click();
  await fill("Request headers", "X-Key: one:two");
  await page.getByLabel("Start it paused").check();
  await click("Follow");
  await sees("Paused");
  expect(site.requests.map(({ headers }) => headers["x-key"])).toEqual(["one:two"]);

  await click("Edit");
  await page.getByText("Credentials and headers").click();
  await fill("Request headers", "no colon");
  await click("Save");
  await sees("Write each header as Name: value.");
  await fill("Request headers", "X-Key: three");
  await click("Save");
  await sees("The source is saved.");
  await click("Resume");
  await expect.poll(() => site.requests.at(-1)!.headers["x-key"]).toBe("three");
  expect((await api("GET", "/sources")).data).toMatchObject([{ has_basic_auth: false }]);
});

test("a page with no feed is added all the same, and a producer gets a source", async () => {
  const { page, api, open, click, fill, sees } = await world.visit();
  await fill("Address", world.web.set("/prose", "<html><p>Only words.</p></html>"));
  await click("Follow");
  await click("Add it all the same");
  await page.waitForURL(/sources\/\d+/);
  await open("/sources");
  await click("Add sources");
  await page.getByText("Write items from your own program").click();
  await fill("Title", "Gauges");
  await click("Add this source");
  await sees("Written by a producer");
  expect((await api("GET", "/sources")).data).toMatchObject([{ type: "feed" }, { type: "external", title: "Gauges" }]);
});

test("a snapshot feed's fields are mapped, and its items are downloaded as one", async () => {
  const { page, api, open, follow, click, fill } = await world.visit();
  const at = "2026-03-04T10:00:00Z";
  const items = [{ id: "a", publishedAt: at, content: { title: "Usual", lead: "Mapped" } }];
  const { id } = await follow("state", JSON.stringify({ fixtureId: "f", feedKey: "k", snapshotAt: at, items }));
  await open(`/sources/${id}`);
  await click("Edit");
  await page.getByText("Where its fields are").click();
  await fill("Path of the title", "lead");
  await click("Save");
  await expect.poll(async () => (await api("GET", "/items")).data).toMatchObject([{ title: "Mapped" }]);
  expect(JSON.parse(await downloaded(page, () => click("Snapshot feed"))).items).toMatchObject([{ id: "a" }]);
});

test("an earlier import is found again, and its sources start paused", async () => {
  const { api, open, click, sees } = await world.visit();
  const { id } = await api("POST", "/imports", `${world.web.url}/later.xml`);
  await open("/sources");
  await click("Imports", "link");
  await click(`Import ${id}`, "link");
  await click("Add them paused");
  await sees("Added 1 source");
  expect((await api("GET", "/sources")).data).toMatchObject([{ state: "paused" }]);
});

test("every source is polled at once", async () => {
  const { api, open, follow, click, sees } = await world.visit();
  const { id } = await follow("feed", rss([{ id: "a" }]));
  await open("/sources");
  await click("Poll all");
  await sees("Polling 1 source.");
  await expect.poll(async () => (await api("GET", `/sources/${id}/fetches`)).data).toHaveLength(2);
});

test("the operator sets a tenant's quota and takes it back, and the tenant can only see it", async () => {
  const member = await world.visit({ role: "write" });
  const { page, open, click, fill, sees } = await world.visit();
  const limit = async () => (await member.api("GET", "/quotas")).data.find(({ name }) => name === "rules");
  await open("/operations/quotas");
  await page.getByLabel("Tenant", { exact: true }).selectOption(member.tenant);
  await click("Edit quotas");
  await fill("Rules", "7");
  await click("Save");
  await sees("Set for this tenant");
  expect(await limit()).toMatchObject({ limit: 7, set_for: "tenant" });

  await member.click("Operations", "link");
  await member.sees("No dead letters");
  expect(await member.page.locator("main nav a").allInnerTexts()).toEqual(["Dead letters", "Replays", "Quotas"]);
  await member.click("Quotas", "link");
  await member.sees("Set for this tenant");
  expect(await member.page.locator("main button").count()).toBe(0);

  await click("Edit quotas");
  await fill("Rules", "");
  await click("Save");
  await expect.poll(limit).toMatchObject({ set_for: null });
});

test("dead letters are named, counted, filtered and readable, and all that match are dropped", async () => {
  const { page, api, open, click, confirm, sees } = await world.visit({ role: "write" });
  for (const title of ["Weir", "Lock"]) {
    const url = world.web.set(`/${title}`, `Only words about the ${title}.`);
    await api("POST", "/sources", { url, title, discover: false });
  }
  await open("/operations/dead-letters");
  await sees("2 dead letters");
  await click("Source: Any source");
  await page.getByRole("dialog").getByRole("button", { name: /^Weir/ }).click();
  await sees("1 dead letter\n");
  await expect.poll(() => page.locator("td.main small").allInnerTexts()).toEqual(["Weir"]);
  await page.locator("td.main a").click();
  await sees("Only words about the Weir.");

  await open("/operations/dead-letters?stage=normalizer");
  await click("Drop all 2");
  await confirm("Drop all 2");
  await sees("Dropped 2 dead letters.");
});

test("an item is explained for every rule, not only the closest", async () => {
  const { api, open, follow, click, sees, page } = await world.visit();
  for (const name of ["a", "b", "c", "d", "e", "f", "g"]) await api("POST", "/rules", { name, query: `${name}x` });
  await follow("feed", rss([{ id: "a" }]));
  await open(`/items/${(await api("GET", "/items")).data[0].id}`);
  await click("Show 2 more rules");
  await sees("Show only the closest");
  expect(await page.locator("main a[href^='/rules/']").count()).toBe(7);
});

test("a webhook's key is renewed, and then set to one's own", async () => {
  const { page, api, open, click, fill } = await world.visit();
  const receiver = await scriptedServer((_, response) => response.end());
  const { id, secret } = await api("POST", "/channels", { type: "webhook", url: receiver.origin });
  await open(`/channels/${id}`);
  await click("Edit");
  await page.getByLabel("Make a new signing key").check();
  await click("Save channel");
  expect(await page.getByLabel("The key that signs its requests").inputValue()).not.toBe(secret);
  await click("Done");

  const own = await startWebhookReceiver(SIGNING_KEY);
  onTestFinished(() => own.close());
  await click("Edit");
  await fill("Webhook address", own.url);
  await fill("Signing key", SIGNING_KEY);
  await page.getByLabel("Send a test message first").check();
  await click("Save channel");
  await expect.poll(() => own.accepted).toHaveLength(1);
});
