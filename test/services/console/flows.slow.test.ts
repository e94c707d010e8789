import { describe, expect, onTestFinished, test } from "vitest";
import { downloaded } from "../../support/browser.ts";
import { itemRecord, store } from "../../support/records.ts";
import { play, snapshotOf } from "../../support/snapshots.ts";
import { rss, startReceiver, startServer } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();
const calm = { id: "calm", title: "The river is calm", description: "The gauge reads 2 m." };
const flood = { id: "flood", title: "Flood warning", description: "Water is rising at the mill." };
const names = (page) => page.locator("main .name").allInnerTexts();

describe("signing in", () => {
  test("the printed link signs in, and its key stays in no address", async () => {
    const { page, key, tenant, open } = await world.visit();
    expect(page.url()).toBe(`${world.freshet.httpUrl}/`);
    const asked: string[] = [];
    page.on("request", (request) => asked.push(request.url()));
    await open("/rules");
    expect(await page.getByRole("banner").innerText()).toContain(tenant);
    await page.goBack();
    expect([page.url(), ...asked].filter((url) => url.includes(key) || !url.startsWith(world.freshet.httpUrl))).toEqual(
      [],
    );
  });

  test("a wrong key is refused, a right one leads to the page asked for, and signing out forgets it", async () => {
    const page = await world.newPage();
    await page.goto("/channels");
    await page.getByLabel("API key").fill("schlüssel 鍵");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("alert").innerText()).toContain("unknown or has been revoked");
    await page.getByLabel("API key").fill(` ${world.freshet.key} `);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Channels" }).waitFor();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("API key").waitFor();
    expect(await page.evaluate("JSON.stringify(localStorage)")).toBe("{}");
  });

  test("another key's link, opened in the same tab, shows nothing of the first tenant", async () => {
    const { page, follow, open, sees } = await world.visit();
    await follow("feed", rss([calm]));
    await open("/items");
    await sees(calm.title);
    await page.goto(`/items#key=${await world.freshet.keyFor("stranger")}`);
    await sees("No items yet");
    expect(page.url()).not.toContain("key");
  });

  test("a read-only key gets no controls that write", async () => {
    const owner = await world.visit();
    const { id } = await owner.follow("feed", rss([calm]));
    const { page, open, sees } = await world.visit({ role: "read", tenant: owner.tenant });
    expect(await page.getByRole("alert").count()).toBe(0);
    await open(`/sources/${id}`);
    await sees(calm.title);
    expect(await page.locator("main").getByRole("button").allInnerTexts()).toEqual(["Snapshot feed"]);
  });
});

describe("sources", () => {
  test("the first address is pasted into the overview, which then shows the pipeline", async () => {
    const { page, fill, click, sees } = await world.visit();
    await fill("Address", "ftp://example.com/feed");
    await click("Follow");
    expect(await page.getByRole("alert").innerText()).toMatch(/http/);
    await fill("Address", world.web.set("/first", rss([{ ...calm, date: new Date(Date.now() - 7_300_000) }])));
    await click("Follow");
    await sees(calm.title);
    await sees("Median delay 2 h, over 1 item");
    await sees("make a rule");
    expect(await page.getByRole("region", { name: "Fetch log" }).innerText()).toContain("200");
    await click("Overview", "link");
    await expect
      .poll(() => page.locator(".pipeline h3").allInnerTexts())
      .toEqual(["Fetcher", "Normalizer", "Sink", "Relay", "Extractor", "Filer", "Grouper", "Matcher", "Notifier"]);
    await page.getByRole("img", { name: /^Items: 1,/ }).waitFor();
  });

  test("a dropped OPML file is previewed, and added only when confirmed", async () => {
    const { page, api, click, sees } = await world.visit();
    const [one, two] = ["one", "two"].map((name) => world.web.set(`/opml-${name}`, rss([calm], { title: name })));
    const outlines = [one, two, one, "mailto:me"].map((url) => `<outline type="rss" xmlUrl="${url}"/>`);
    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], "feeds.opml"));
        return transfer;
      },
      `<opml version="2.0"><body>${outlines.join("")}</body></opml>`,
    );
    await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
    await sees("Nothing has been added yet");
    expect(await page.locator(".stat strong").allInnerTexts()).toEqual(["2", "0", "1", "1"]);
    expect((await api("GET", "/sources")).data).toEqual([]);
    await click("Add 2 sources");
    await sees("Added 2 sources.");
    expect(await page.locator("main:focus").count()).toBe(1);
    await click("Sources", "link");
    expect(await downloaded(page, () => click("Export"))).toContain(two);
  });

  test("the list sorts and filters, and its address keeps the view", async () => {
    const { page, api, follow, open, click, fill } = await world.visit();
    await follow("a", rss([calm], { title: "Alder" }));
    await follow("b", rss([calm, flood], { title: "birch" }));
    await api("POST", "/sources", { url: `${world.web.url}/missing`, title: "Cedar", discover: false });
    await expect.poll(async () => (await api("GET", "/overview")).counts.sources.failing).toBe(1);
    await open("/sources");
    expect(await names(page)).toEqual(["Alder", "birch", "Cedar"]);
    await click("Items");
    await page.reload();
    await expect.poll(() => names(page)).toEqual(["birch", "Alder", "Cedar"]);
    await fill("Find a source", "ALD");
    await expect.poll(() => names(page)).toEqual(["Alder"]);
    await click("Overview", "link");
    await click("1 source is failing.", "link");
    await expect.poll(() => names(page)).toEqual(["Cedar"]);
  });

  test("a source is edited without freezing its title, paused and removed", async () => {
    const { api, follow, open, click, confirm, fill, sees } = await world.visit();
    const { id, publish } = await follow("feed", rss([calm]));
    await open(`/sources/${id}`);
    await sees("River news");
    await click("Edit");
    await fill("Tags", "water, north");
    await click("Save");
    await expect.poll(async () => (await api("GET", `/sources/${id}`)).tags.toSorted()).toEqual(["north", "water"]);
    await publish(rss([calm, flood], { title: "Delta news" }));
    await sees("Delta news");
    await click("Pause");
    await sees("Paused");
    await click("Remove");
    await confirm("Remove");
    await sees("No sources yet");
  });
});

describe("items", () => {
  test("new items appear by themselves, and a search marks its words or says what is wrong with it", async () => {
    const { page, follow, open, fill, sees } = await world.visit();
    const { publish } = await follow("feed", rss([calm]));
    await open("/items");
    await publish(rss([flood, calm]));
    await expect.poll(() => names(page)).toEqual([flood.title, calm.title]);
    await page.getByLabel("Search items").pressSequentially("ris* mill");
    await expect.poll(() => page.locator("mark").allInnerTexts()).toEqual(["rising", "mill"]);
    expect(new URL(page.url()).searchParams.get("q")).toBe("ris* mill");
    await fill("Search items", "(flood");
    await page.getByRole("alert").waitFor();
    await fill("Search items", "");
    await page.getByLabel("Kind").selectOption("video");
    await sees("No items match");
  });

  test("a second page holds the list still until it is resumed", async () => {
    const { page, follow, open, click, sees } = await world.visit();
    const many = Array.from({ length: 60 }, (_, id) => ({ id }));
    const { publish } = await follow("feed", rss(many));
    await open("/items");
    await click("Show more");
    await expect.poll(async () => new Set(await names(page)).size).toBe(60);
    await sees("Paused");
    await publish(rss([flood, ...many]));
    await click("Resume");
    await expect.poll(async () => (await names(page))[0]).toBe(flood.title);
  });

  test("an item shows its diff, its snapshot and why it did not alert, and its history outlives it", async () => {
    const { page, api, follow, open, click, sees } = await world.visit();
    await api("POST", "/rules", { name: "Storms", include_keywords: ["storm"] });
    const complete = true;
    const { publish } = await follow("feed", rss([calm], { complete }));
    const edited = rss([{ ...calm, title: "The river is high", date: new Date("2026-03-04T12:00:00Z") }], { complete });
    await publish(edited);
    await expect.poll(async () => (await api("GET", "/items")).data[0].revision).toBe(2);
    const [{ id }] = (await api("GET", "/items")).data;
    await open(`/items/${id}`);
    expect((await page.locator("del").allInnerTexts()).filter(Boolean)).toEqual(["calm"]);
    expect(await page.locator("ins").allInnerTexts()).toEqual(["high", expect.stringMatching(/^Mar \d, 2026/)]);
    expect(await page.getByRole("region", { name: "Why it did not alert" }).innerText()).toContain("Storms");
    expect(await downloaded(page, () => click("Snapshot"))).toBe(edited);

    await publish(rss([flood], { complete }));
    await expect.poll(async () => (await api("GET", `/items/${id}/revisions`)).data.length).toBe(3);
    await open(`/items/${id}`);
    await sees("has been withdrawn");
  });

  test("a thumbnail loads with its alt text, and tells its host nothing of the console", async () => {
    const referrers: unknown[] = [];
    const host = await startServer((request, response) => {
      referrers.push(request.headers.referer);
      response
        .writeHead(200, { "content-type": "image/svg+xml" })
        .end('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>');
    });
    onTestFinished(host.stop);
    const { page, follow, open } = await world.visit();
    const assets = [
      { id: "a", kind: "image", href: `${host.url}/a.svg`, mediaType: "image/svg+xml", altText: "A dunk" },
    ];
    await follow("pulse", snapshotOf([play("1", { assets })]));
    await open("/items");
    await expect.poll(() => page.getByAltText("A dunk").evaluate((image) => image.naturalWidth)).toBe(8);
    expect(referrers).toEqual([undefined]);
  });

  test("feed text stays text, and only http(s) addresses become links or pictures", async () => {
    const { page, api, open, sees } = await world.visit();
    const markup = "<b id=planted>bold</b> &amp;";
    const source = await api("POST", "/sources", { type: "external", title: markup });
    // Straight into the table, since the stages before it let no such address through.
    const enclosures = [{ url: "javascript:void(0)", media_type: markup, bytes: null }];
    const addresses = { url: "javascript:void(0)", thumbnail_url: "data:image/png,x" };
    const fields = { title: markup, summary: markup, author: markup, ...addresses, details: { enclosures } };
    await store(world.freshet.db, [itemRecord(source.id, markup, fields)]);
    const [{ id }] = (await api("GET", "/items")).data;
    for (const path of ["/", "/items", "/items?q=planted", `/items/${id}`, "/sources", `/sources/${source.id}`]) {
      await open(path);
      await sees(markup);
      expect(await page.locator('#planted, main img, a[href^="javascript"]').count()).toBe(0);
    }
  });
});

describe("rules, alerts and channels", () => {
  test("the editor shows matches while typing, and saves the rule", async () => {
    const { page, api, follow, open, click, fill, sees } = await world.visit();
    const date = new Date(Date.now() - 60_000);
    const { id } = await follow("feed", rss([calm, { ...flood, date }, { id: "drill", title: "Flood drill", date }]));
    await open("/rules/new");
    await fill("Any of these words", "flood, storm surge");
    await sees("2 alerts from the stored items");
    await fill("But none of these", "drill");
    await expect.poll(() => names(page)).toEqual([flood.title]);
    expect(await page.locator("mark").allInnerTexts()).toEqual(["Flood"]);
    expect(await page.locator(".forecast").innerText()).toMatch(/About [\d.]+ a day/);
    await page.getByText("Only some sources or kinds").click();
    await fill("Sources", "feed");
    await page.getByRole("checkbox", { name: /River news|feed/ }).check();
    await fill("Name", "Floods");
    await click("Save rule");
    await sees("flood, storm surge; not drill");
    expect((await api("GET", "/rules")).data).toMatchObject([
      { name: "Floods", include_keywords: ["flood", "storm surge"], exclude_keywords: ["drill"], source_ids: [id] },
    ]);
  });

  test("the editor offers word forms, warns of an unknown tag, and saves a rule for everything", async () => {
    const { page, api, follow, open, click, fill, sees } = await world.visit();
    const titles = ["Wifi down", "Free Wi-Fi", "Wi-Fi 7 is here"];
    await follow("feed", rss(titles.map((title) => ({ id: title, title }))));
    await open("/rules/new");
    await fill("Any of these words", "wifi");
    await sees("Word forms would add 2 items to 1");
    await click("Use word forms");
    await sees("3 alerts from the stored items");
    await page.getByText("Query", { exact: true }).click();
    await page.getByText("What a query can say").click();
    await fill("This query", "wifi or wlan");
    await sees("write OR");
    await page.getByText("Everything", { exact: true }).click();
    await fill("Exceptions, as a query", "NOT free");
    await sees("2 alerts from the stored items");
    await fill("Sources with these tags", "radio");
    await sees('No source has the tag "radio".');
    await fill("Name", "All");
    await click("Save rule");
    await sees("Everything NOT free");
    await sees("it cannot alert");
    expect((await api("GET", "/rules")).data).toMatchObject([{ match_all: true, word_forms: true, query: "NOT free" }]);
  });

  test("editing a rule keeps a phrase with a comma whole, and can turn it into a query", async () => {
    const { api, open, click, fill, sees } = await world.visit();
    const { id } = await api("POST", "/rules", { name: "Paris", include_keywords: ["Paris, Texas", "rodeo"] });
    await open(`/rules/${id}`);
    await fill("Name", "Texas");
    await click("Save rule");
    await sees("The rule is saved");
    expect(await api("GET", `/rules/${id}`)).toMatchObject({
      name: "Texas",
      include_keywords: ["Paris, Texas", "rodeo"],
    });
    await click("Texas", "link");
    await click("Query");
    await fill("This query", "title:rodeo");
    await click("Save rule");
    await expect.poll(() => api("GET", `/rules/${id}`)).toMatchObject({ query: "title:rodeo", include_keywords: [] });
  });

  test("a channel is added and tested, an alert is sent again, and a repeat is released", async () => {
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    const { page, api, follow, open, click, fill, sees } = await world.visit();
    await open("/channels");
    await click("Add a channel");
    await fill("Webhook address", receiver.url);
    await click("Save channel");
    expect(await page.getByLabel("The key that signs its requests").inputValue()).toMatch(/^whsec_/);
    await click("Done");
    await click("Send a test");
    await sees("The test message was sent.");
    expect(receiver.received).toHaveLength(2);

    await api("POST", "/rules", { name: "Floods", include_keywords: ["flood"] });
    const [first, mirror] = [await follow("first", rss([calm])), await follow("mirror", rss([calm]))];
    await first.publish(rss([flood, calm]));
    await click("Alerts", "link");
    await click(flood.title, "link");
    await click("Send again");
    await expect.poll(() => receiver.received).toHaveLength(4);
    await page.getByRole("button", { name: /attempt/ }).click();
    await expect.poll(() => page.getByRole("dialog").getByText(/^200/).count()).toBe(2);

    await mirror.publish(rss([flood, calm]));
    await open("/alerts?view=held");
    await click("Release");
    await expect.poll(() => receiver.received).toHaveLength(5);
  });

  test("a test message that fails says why", async () => {
    const { api, open, click, sees } = await world.visit();
    const { id } = await api("POST", "/channels", { type: "webhook", url: `${world.web.url}/nowhere` });
    await open(`/channels/${id}`);
    await click("Send a test");
    await sees("did not get through");
    await sees("404");
  });
});

describe("operations", () => {
  test("a dead letter is shown and dropped", async () => {
    const { page, api, open, click, confirm, sees } = await world.visit();
    await api("POST", "/sources", { url: world.web.set("/prose", "Only words."), discover: false });
    await open("/operations");
    await page.locator("td.main a").click();
    await sees("Normalizer");
    await click("Drop");
    await confirm("Drop");
    await sees("No dead letters");
  });

  test("a replay is previewed as a diff, then applied", async () => {
    const { page, api, follow, open, click, confirm, sees } = await world.visit();
    const { id } = await follow("feed", rss([calm]));
    // As an earlier normalizer with a fault would have left it.
    await world.freshet.db.query(
      `WITH head AS (UPDATE item_heads SET content_hash = '\\x00' WHERE source_id = $1 RETURNING id)
       UPDATE revisions SET title = 'The river is clam' WHERE item_id IN (SELECT id FROM head)`,
      [id],
    );
    await expect.poll(async () => (await api("GET", "/status")).stages[1].lag_records).toBe(0);
    await open("/operations/replays");
    await click("New replay");
    await click("Preview");
    expect(await page.locator("ins").innerText()).toBe("calm");
    expect((await api("GET", "/items")).data[0].title).toBe("The river is clam");
    await click("Apply");
    await confirm("Apply");
    await sees("Changed");
    await expect.poll(async () => (await api("GET", "/items")).data[0].title).toBe(calm.title);
    await click("Replays", "link");
    await sees("0 added, 1 changed");
    await sees("0 to add, 1 to change");
  });

  test("a key is made and revoked, which signs its browser out", async () => {
    const { page, open, click, confirm, fill } = await world.visit();
    await open("/operations/keys");
    await click("New key");
    await fill("Label", "For the kiosk");
    await click("Make the key");
    const kiosk = await world.newPage();
    await kiosk.goto(`/#key=${await page.getByLabel("The key", { exact: true }).inputValue()}`);
    await kiosk.getByRole("navigation", { name: "Sections" }).waitFor();
    await click("Done");
    await page.getByRole("row", { name: "For the kiosk" }).getByRole("button").click();
    await confirm("Revoke");
    expect(await kiosk.getByRole("alert").innerText()).toContain("revoked");
    await kiosk.getByLabel("API key").waitFor();
  });
});

describe("when things go wrong", () => {
  test("a page says that freshet is away, and recovers", async () => {
    const { page, click, sees } = await world.visit();
    await page.route("**/api/**", (route) => route.abort());
    await click("Rules", "link");
    await sees("freshet does not answer");
    await page.unrouteAll();
    await click("Try again");
    await sees("No rules yet");
  });

  test("an address that leads nowhere says so", async () => {
    const { open, sees } = await world.visit();
    await open("/items/999999");
    await sees("There is no such item.");
    for (const path of ["/items/seven", "/nope", "/nope"]) {
      await open(path);
      await sees("There is no page at this address");
    }
  });
});
