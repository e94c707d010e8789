import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { rss } from "../../support/web.ts";
import { startHub } from "../../support/websub-hub.ts";

const PUBLIC_URL = "https://freshet.test";
let pipeline;
let sources: ReturnType<typeof sourcesOf>;

beforeAll(async () => {
  pipeline = await startPipeline({
    services: ["api", "fetcher", "normalizer", "sink"],
    env: { FRESHET_PUBLIC_URL: `${PUBLIC_URL}/` },
  });
  sources = sourcesOf(pipeline);
});
afterAll(() => pipeline.stop());

const reach = (callback) => callback.replace(PUBLIC_URL, pipeline.httpUrl);
const atomLink = (rel, href) => `<link xmlns="http://www.w3.org/2005/Atom" rel="${rel}" href="${href}"/>`;

async function subscribe(hubOptions = {}, { inHeader = false } = {}) {
  const hub = await startHub(reach, hubOptions);
  const items = [{ id: "first" }];
  const { origin } = await scriptedServer((_, response) => {
    if (inHeader) response.setHeader("link", `<${hub.origin}/moved>; rel="hub", </from-header>; rel=self`);
    const links = atomLink("hub", inHeader ? `${origin}/wrong` : hub.origin) + atomLink("self", `${origin}/self`);
    response.end(rss(items).replace("<item>", `${links}<item>`));
  });
  const { id } = await sources.add(`${origin}/feed.xml`);
  return { hub, id, items, origin };
}

test("a signed push is a cue to poll, so another spelling of a guid in it makes no second item", async () => {
  const { hub, id, items, origin } = await subscribe();
  await expect.poll(() => hub.verified).toMatchObject([{ "hub.mode": "subscribe", "hub.topic": `${origin}/self` }]);
  expect(sources.secondsToNextCheck(await sources.refresh(id))).toBeGreaterThan(10_000);

  const pushed = rss([{ id: "http://example.com/?p=31" }]);
  expect([await hub.push(pushed, { secret: "guess" }), await hub.push(pushed, { secret: null })]).toEqual([202, 202]);
  expect((await sources.show(id)).push).toMatchObject({ active: true, last_push_at: null });

  // The polled feed trails the first push, so another poll is soon due.
  await hub.push(pushed);
  expect(sources.secondsToNextCheck(await sources.polled(id, 3))).toBeLessThan(61);
  items.push({ id: "https://example.com/?p=31" });
  await hub.push(pushed, { algorithm: "sha256" });
  await expect.poll(() => sources.itemIds(id)).toEqual(["first", "https://example.com/?p=31"]);
});

test("a Link header wins, a lease is renewed with the same secret, and removing unsubscribes", async () => {
  const { hub, id, origin } = await subscribe({ leaseSeconds: 3 }, { inHeader: true });
  await expect.poll(() => hub.verified.length).toBeGreaterThan(1);
  expect(hub.verified[0]!["hub.topic"]).toBe(`${origin}/from-header`);
  expect(hub.verified[1]).toEqual(hub.verified[0]);
  await sources.call("DELETE", `/${id}`);
  await expect.poll(() => hub.verified.at(-1)!["hub.mode"]).toBe("unsubscribe");
  expect(await hub.push("<feed/>")).toBe(410);
});

test("only a pending request is verified, and a denial is shown", async () => {
  const { hub, id } = await subscribe();
  await expect.poll(() => hub.verified.length).toBe(1);
  const form = hub.verified[0]!;
  const stranger = { ...form, "hub.callback": `${PUBLIC_URL}/websub/guess` };
  for (const asked of [form, stranger, { ...form, "hub.mode": "unsubscribe" }, { ...form, "hub.topic": "other" }]) {
    expect(await hub.verify(asked)).toBe(false);
  }
  await hub.verify(form, { "hub.mode": "denied", "hub.reason": "Members only" });
  expect((await sources.show(id)).push).toMatchObject({
    active: false,
    error: expect.stringContaining("Members only"),
  });
});

test("a hub that refuses leaves the source on its usual schedule", async () => {
  const { id } = await subscribe({ status: 500 });
  await expect.poll(async () => (await sources.show(id)).push?.error).toContain("HTTP 500");
  expect(sources.secondsToNextCheck(await sources.refresh(id))).toBeLessThan(2000);
});
