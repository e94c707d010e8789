import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { queueAlertDeliveries } from "../../../db/deliveries/enqueue.ts";
import { raiseNotices } from "../../../db/notices/notices.ts";
import { CHANNEL_TYPES } from "../../../services/domain/channels/channel.ts";
import { startBacklogWatch } from "../../../services/notifier/backlog-watch.ts";
import { startMockServices } from "../../support/channels/services.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { newTenant, titles } from "./tenant.ts";

let mocks;
let pipeline;
let tenant;

beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api", "notifier"], env: { FRESHET_RETRY_SECONDS: "600" } });
});
afterAll(() => pipeline.stop());
beforeEach(async () => {
  mocks = await startMockServices({ paced: false });
  tenant = await newTenant(pipeline);
});
afterEach(async () => {
  await pipeline.db.query("DELETE FROM channels WHERE tenant_id = $1", [tenant.id]);
  await mocks.close();
});

// Telegram's server is a setting of the whole pipeline, and these mocks are new for each test.
const TYPES = CHANNEL_TYPES.filter((type) => type !== "telegram");
const add = (type, options = {}) =>
  tenant.addChannel({
    ...mocks.destinations[type],
    ...(type === "ntfy" && { url: mocks.ntfy.url }),
    max_per_minute: 60_000,
    ...options,
  });
const addRule = async (name, more = {}) =>
  (await tenant.api("POST", "/rules", { name, include_keywords: [name], ...more })).body;
const edit = (id, changes) => tenant.api("PATCH", `/channels/${id}`, changes);
const seenBy = (type) =>
  type === "email" ? mocks.email.mails.map(({ text }) => text) : mocks[type].accepted.map(({ raw }) => raw);
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);

it("sends one briefing on any channel, in sections by rule, with the notices in it", async () => {
  const at = inHours(3);
  for (const type of TYPES) await add(type, { schedule: { at } });
  await tenant.alert(["Weir 1"], null, ["Weirs"]);
  await tenant.alert(["Dam 1"], null, ["Dams", "Weirs"]);
  await tenant.alert(["Weir 2"], null, ["Weirs"]);
  await raiseNotices(pipeline.db, [
    { tenantId: tenant.id, sourceId: null, kind: "k", dedupeKey: "k", message: "Look" },
  ]);
  const times = await tenant.held(4 * TYPES.length);
  expect(new Set(times.map((time) => time.toISOString().slice(11, 19)))).toEqual(new Set([`${at}:00`]));
  await tenant.skipWaits();
  await tenant.deliveries("sent", 4 * TYPES.length);
  for (const type of TYPES.filter((type) => type !== "webhook")) {
    expect(seenBy(type)).toEqual([expect.stringMatching(/Notices.*Look.*Dams.*Dam 1.*Weirs.*Weir 1.*Weir 2/s)]);
  }
  expect(mocks.email.mails[0].subject).toBe("Briefing: 3 new alerts and 1 notice: Dam 1");
  expect(mocks.webhook.accepted.map(({ json }) => json)).toMatchObject([
    {
      type: "digest.created",
      data: { notices: [{ message: "Look" }], sections: [{ name: "Dams" }, { name: "Weirs" }] },
    },
  ]);
});

it("keeps quiet hours but for the rules that may break them, and then sends one digest", async () => {
  const until = inHours(2);
  const { id } = await add("slack", { quiet: { from: inHours(-1), until } });
  const urgent = await addRule("Urgent", { breaks_quiet: true, mentions: ["U024BE7LH"] });
  const [amended] = await tenant.alert(titles(31));
  await tenant.alert(["Dam burst"], null, ["Urgent"]);
  await tenant.deliveries("sent", 1);
  expect((await tenant.held(31))[0].toISOString()).toContain(until);
  expect(mocks.slack.accepted[0].json.text).toMatch(/^<@U024BE7LH> 📰 Dam burst/);

  const gained = JSON.stringify([{ rule_id: urgent.id, name: "Urgent", words: [] }]);
  await pipeline.db.query("UPDATE alerts SET matches = matches || $2 WHERE id = $1", [amended, gained]);
  await queueAlertDeliveries(pipeline.db, tenant.id, [amended], null);
  await tenant.deliveries("sent", 2);

  await edit(id, { quiet: null });
  await tenant.deliveries("sent", 32);
  expect(mocks.slack.accepted).toHaveLength(3);
  expect(mocks.slack.accepted[2].json.text).toMatch(/^📬 30 new alerts/);
});

it("sends one digest after a pause, except where a program or a template could not show one", async () => {
  const channels = [await add("discord"), await add("webhook")];
  for (const template of ['{"one": "{{ item.title }}"}', '{"all": "{{ text }}"}'])
    channels.push(await add("webhook", { template }));
  for (const { id } of channels) await edit(id, { status: "paused" });
  await tenant.alert(titles(3));
  for (const { id } of channels) await edit(id, { status: "active" });
  await tenant.deliveries("sent", 12);
  expect(seenBy("discord")).toEqual([expect.stringMatching(/3 new alerts.*Flood 0.*Flood 2/)]);
  const shapes = mocks.webhook.accepted.map(({ json }) => json.type ?? Object.keys(json)[0]).sort();
  expect(shapes).toEqual(["alert.created", "alert.created", "alert.created", "all", "one", "one", "one"]);
});

it("tells a channel nothing of the rules that were routed elsewhere", async () => {
  const [open, closed] = [await add("slack"), await add("webhook")];
  await addRule("Public", { channel_ids: [open.id] });
  await addRule("Takeover", { channel_ids: [closed.id], mentions: ["@here"] });
  await tenant.alert(["Acme"], [open.id, closed.id], ["Takeover", "Public"]);
  await tenant.deliveries("sent", 2);
  expect(seenBy("slack")[0]).toContain("Public");
  expect(seenBy("slack")[0]).not.toMatch(/Takeover|!here/);
  expect(mocks.webhook.alerts()[0].matches).toMatchObject([{ name: "Takeover" }]);
  const { body } = await tenant.api("POST", "/channels/preview", {
    channel_id: open.id,
    template: "{{ title }}: {{ rules }}",
  });
  expect(body).toMatchObject({ is_sample: false, messages: [{ output: "Acme: Public" }] });
});

it("warns of a channel that is behind, and collapses its queue into one digest", async () => {
  const { id } = await add("ntfy", { notices: false });
  await pipeline.db.query("UPDATE channels SET resume_at = now() + interval '1 hour' WHERE id = $1", [id]);
  await tenant.alert(titles(1000));
  expect(await tenant.list("/channels")).toMatchObject([{ is_behind: true }]);
  expect((await tenant.api("GET", "/overview")).body.attention).toMatchObject([{ kind: "channel_behind" }]);
  const { findings } = (await pipeline.api("GET", "/api/v1/status")).body;
  expect(findings).toContainEqual(expect.objectContaining({ code: "channels_behind" }));

  const { listed, collapsed } = (await tenant.api("POST", `/channels/${id}/collapse`)).body;
  expect(listed + collapsed).toBe(1000);
  await tenant.skipWaits();
  await tenant.deliveries("sent", listed + 1);
  await tenant.deliveries("collapsed", collapsed);
  expect(seenBy("ntfy")).toEqual([expect.stringMatching(new RegExp(`${collapsed} for “Rivers”.*Flood 999`))]);
  expect(await tenant.list("/channels")).toMatchObject([{ is_behind: false, queued: 0 }]);
});

it("tells a channel that it is behind before all that it has waiting", async () => {
  const { id } = await add("ntfy", { max_per_minute: 1 });
  await pipeline.db.query("UPDATE channels SET resume_at = now() + interval '1 hour' WHERE id = $1", [id]);
  await tenant.alert(titles(1000));
  const watch = startBacklogWatch(pipeline.context);
  await until(async () => (await tenant.list("/notices")).length > 0).finally(watch.stop);
  await tenant.skipWaits();
  await tenant.deliveries("sent", 1);
  expect(seenBy("ntfy")).toEqual([expect.stringContaining("is behind, with 1000 messages waiting")]);
});

it("collapses a webhook's queue into one event, though it has not asked for digests otherwise", async () => {
  const { id } = await add("webhook");
  await edit(id, { status: "paused" });
  await tenant.alert(titles(5));
  expect((await tenant.api("POST", `/channels/${id}/collapse`)).body).toEqual({ listed: 5, collapsed: 0 });
  await edit(id, { status: "active" });
  await tenant.deliveries("sent", 5);
  expect(mocks.webhook.accepted.map(({ json }) => [json.type, json.data.alerts.length])).toEqual([
    ["digest.created", 5],
  ]);
});

it("mails several people once each, though one is refused for now and one for good", async () => {
  const replies = { "b@example.com": "451 4.3.0 Later", "c@example.com": "550 5.1.1 No such user" };
  const accepted: string[] = [];
  mocks.email.refuseRecipient = (address) => replies[address] ?? void accepted.push(address);
  await add("email", { to: "a@Example.com; b@example.com,c@example.com" });
  await tenant.alert(["Weir shut"]);
  await tenant.deliveries("retrying", 1);
  delete replies["b@example.com"];
  await tenant.skipWaits();
  await tenant.deliveries("sent", 1);
  expect(accepted).toEqual(["a@example.com", "b@example.com"]);
  await until(async () => !(await tenant.list("/channels"))[0].last_error.includes("b@"));
  expect(await tenant.list("/channels")).toMatchObject([
    { status: "active", last_error: expect.stringContaining("c@example.com") },
  ]);
});

it("holds all topics of an ntfy server once it refuses one, and gathers what its daily quota held", async () => {
  mocks.ntfy.intercept = () => ({ status: 429, body: { code: 42908, error: "daily quota" } });
  const [first, second] = [await add("ntfy"), await add("ntfy", { topic: "another" })];
  await tenant.alert(titles(3), [first.id]);
  await tenant.deliveries("retrying", 1);
  await tenant.alert(["Weir shut"], [second.id]);
  await until(async () => Date.parse((await tenant.list("/deliveries"))[0].next_attempt_at) > Date.now() + 3_000_000);
  expect(mocks.ntfy.requests).toHaveLength(1);
  const gathered = await pipeline.db.query("SELECT FROM deliveries WHERE channel_id = $1 AND is_gathered", [first.id]);
  expect(gathered).toHaveLength(3);
});
