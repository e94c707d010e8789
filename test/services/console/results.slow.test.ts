import { expect, onTestFinished, test } from "vitest";
import { startWebhookReceiver } from "../../support/channels/webhook.ts";
import { rss } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();
const calm = { id: "calm", title: "The river is calm" };

test("a long item's diff shows both of its edits, and its explanation the revision and the rule that alerted", async () => {
  const { page, api, open, follow, sees } = await world.visit();
  const middle = "The harbour board met again. ".repeat(85);
  const dam = (day, count) => ({ id: "dam", title: "Dam", description: `On ${day}. ${middle}It takes ${count} days.` });
  const { publish } = await follow("feed", rss([calm]));
  const rule = await api("POST", "/rules", { name: "Dams", query: "dam" });
  await publish(rss([dam("Monday", 3), calm]));
  await expect.poll(async () => (await api("GET", "/alerts")).data).toHaveLength(1);
  const [{ item_id }] = (await api("GET", "/alerts")).data;
  await publish(rss([dam("Wednesday", 30), calm]));
  await expect.poll(async () => (await api("GET", `/items/${item_id}`)).revision).toBe(2);
  await api("DELETE", `/rules/${rule.id}`);

  await open(`/items/${item_id}`);
  await expect.poll(() => page.locator("del, ins").allInnerTexts()).toEqual(["Monday", "Wednesday", "3", "30"]);
  await sees("Dams (removed)");
  await sees("Revision 1 of 2: It raised alert");
});

test("a rule made of a search has its source, its kind and the text just typed, and says when that source goes", async () => {
  const { page, api, open, follow, click, fill, sees } = await world.visit();
  const { id } = await follow("feed", rss([calm]));
  await open(`/items?q=dam&source=${id}&kind=article`);
  await page.getByLabel("Search items").fill("river");
  await page.getByRole("link", { name: "Make a rule of this" }).dispatchEvent("click");
  await fill("Name", "Rivers");
  await click("Save rule");
  await expect
    .poll(async () => (await api("GET", "/rules")).data)
    .toMatchObject([{ query: "river", source_ids: [id], kinds: ["article"] }]);

  await api("DELETE", `/sources/${id}`);
  await open("/rules");
  await sees("No sources");
  await click("Rivers", "link");
  await sees(`Source ${id} (removed)`);
  await fill("Name", "Old rivers");
  await click("Save rule");
  await expect.poll(async () => (await api("GET", "/rules")).data[0].name).toBe("Old rivers");
});

test("what a mended receiver missed is sent with one button", async () => {
  const { api, open, follow, click, confirm, sees } = await world.visit();
  const receiver = await startWebhookReceiver();
  onTestFinished(receiver.close);
  const { id, secret } = await api("POST", "/channels", { type: "webhook", url: receiver.url });
  receiver.secret = secret;
  const { publish } = await follow("feed", rss([calm]));
  await api("POST", "/rules", { name: "Dams", query: "dam" });
  const states = async () => (await api("GET", "/deliveries")).data.map(({ status }) => status);

  receiver.intercept = () => ({ status: 503, headers: { "retry-after": "7200" } });
  await publish(rss([{ id: "a", title: "Dam opens" }, calm]));
  await expect.poll(states).toEqual(["retrying"]);
  await open(`/channels/${id}`);
  receiver.intercept = () => undefined;
  await click("Send now");
  await expect.poll(states).toEqual(["sent"]);

  receiver.intercept = () => ({ status: 410 });
  await publish(rss([{ id: "b", title: "Old dam leaks" }, calm]));
  await sees("1 message never reached it.");
  receiver.intercept = () => undefined;
  await click("Resume and send all");
  await confirm("Resume and send all");
  await expect.poll(states).toEqual(["sent", "sent"]);
});

test("a mistyped address is refused, and health is counted among the sources that are sought", async () => {
  const { page, api, open, follow, click, fill } = await world.visit();
  const { id } = await follow("tides", rss([calm], { title: "Tides" }));
  await follow("ferries", rss([calm], { title: "Ferries" }));
  await api("PATCH", `/sources/${id}`, { tags: ["Coast", "2026"] });
  await open("/sources?tag=coast");
  await expect.poll(() => page.getByRole("group", { name: "Health" }).innerText()).toMatch(/All\s+1\s+Healthy\s+1/);
  await expect
    .poll(() => page.getByLabel("Tag").locator("option").allInnerTexts())
    .toEqual(["Any tag", "2026", "Coast"]);
  await click("Add sources");
  await fill("Address", `${world.web.url}/nwes.xml`);
  await click("Follow");
  await page.getByText("has nothing at this address").waitFor();
});

test("a fetch log calls an error page unreadable, and goes on updating after Show more", async () => {
  const { page, api, open, follow, click } = await world.visit();
  const { id, publish } = await follow("feed", rss([calm]));
  const polls = async () => (await api("GET", `/sources/${id}/fetches`)).data[0].number;
  for (let count = await polls(); count < 13; count++) {
    await api("POST", `/sources/${id}/refresh`);
    await expect.poll(polls).toBeGreaterThan(count);
  }
  await open(`/sources/${id}`);
  await click("Show more");
  const rows = page.locator("section", { hasText: "Fetch log" }).locator("li");
  await expect.poll(() => rows.count()).toBeGreaterThan(12);
  await publish("<!doctype html><html><body>Back soon</body></html>");
  await expect.poll(() => rows.first().innerText()).toMatch(/^Unreadable.*HTML/s);
});
