import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { raiseNotices } from "../../../db/notices/notices.ts";
import { CHANNEL_TYPES } from "../../../services/domain/channels/channel.ts";
import { startMockServices } from "../../support/channels/services.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { itemRecord, store } from "../../support/records.ts";
import { newTenant, titles } from "./tenant.ts";

let mocks;
let pipeline;
let tenant;
let lastChat = 1000;

beforeAll(async () => {
  mocks = await startMockServices();
  pipeline = await startPipeline({ services: ["api", "notifier"], env: mocks.env });
});
afterAll(async () => {
  await pipeline.stop();
  await mocks.close();
});
beforeEach(async () => {
  tenant = await newTenant(pipeline);
});
afterEach(() => {
  mocks.telegram.intercept = () => undefined;
  mocks.email.refuseMail = () => undefined;
  for (const list of [mocks.telegram.requests, mocks.telegram.refused, mocks.telegram.shown, mocks.email.mails])
    list.length = 0;
});

const addChat = (fields = {}) => tenant.addChannel({ ...mocks.destinations.telegram, chat_id: ++lastChat, ...fields });
const headlines = () => mocks.telegram.shown.map(({ text }) => text.split("\n")[0].replace("📰 ", ""));

it("keeps to every service's pace without being told off", async () => {
  const counts = { webhook: 4, telegram: 4, email: 4, slack: 4, discord: 12, ntfy: 56 };
  for (const type of CHANNEL_TYPES) {
    const { id } = await tenant.addChannel(mocks.destinations[type]);
    await tenant.alert(titles(counts[type], type), [id]);
  }
  const sent = await tenant.deliveries("sent", 84);
  expect(sent.filter(({ attempts }) => attempts > 1)).toEqual([]);
  expect(mocks.email.mails).toHaveLength(4);
  expect(mocks.ntfy.accepted.map(({ json }) => json.title)).toEqual(titles(56, "📰 ntfy"));
});

describe("Telegram", () => {
  it("waits when a burst hits the limit, then sends all of it once and in order, holding up no other channel", async () => {
    const arrived: string[] = [];
    let limitedAt: number | undefined;
    mocks.telegram.intercept = ({ json, at }) => {
      if (arrived.length === 20) limitedAt ??= at;
      if (limitedAt && at < limitedAt + 3000)
        return { status: 429, body: { ok: false, parameters: { retry_after: 3 } } };
      arrived.push(/Flood \d+/.exec(json.text)![0]);
      return { status: 200, body: { ok: true } };
    };
    const chat = await addChat({ max_per_minute: 60_000 });
    const webhook = await tenant.addChannel(mocks.destinations.webhook);
    await tenant.alert(titles(60), [chat.id]);
    await tenant.deliveries("retrying", 1);
    await pipeline.db.query("UPDATE channels SET resume_at = resume_at + interval '1 hour' WHERE id = $1", [chat.id]);
    await tenant.alert(["Elsewhere"], [webhook.id]);
    await tenant.deliveries("sent", 21);
    await pipeline.db.query("UPDATE channels SET resume_at = resume_at - interval '1 hour' WHERE id = $1", [chat.id]);
    await tenant.deliveries("sent", 61);
    expect(arrived).toEqual(titles(60));
    expect(mocks.telegram.refused).toHaveLength(1);
  });

  it("escapes markup, and lets no message that is refused for good block the next", async () => {
    mocks.telegram.intercept = ({ json }) =>
      json.text.includes("Cursed") ? { status: 400, body: { ok: false, description: "Bad Request: no" } } : undefined;
    await addChat();
    await tenant.alert(["Cursed", "Pump_3 *down <soon"]);
    await tenant.deliveries("sent", 1);
    expect(headlines()).toEqual(["Pump_3 *down <soon"]);
    expect(await tenant.list("/dead-letters")).toMatchObject([
      { attempts: 1, error: "Telegram answered 400: Bad Request: no" },
    ]);
  });

  it("keeps one bot under its limit across many chats", async () => {
    for (let chats = 0; chats < 45; chats++) await addChat();
    await tenant.alert(["Weir shut"]);
    await tenant.deliveries("sent", 45);
    expect(mocks.telegram.refused).toEqual([]);
  });

  it("follows a group that became a supergroup", async () => {
    const body = { ok: false, description: "upgraded", parameters: { migrate_to_chat_id: -1009876543210 } };
    mocks.telegram.intercept = ({ json }) => (json.chat_id === "-55" ? { status: 400, body } : undefined);
    await addChat({ chat_id: "-55", max_per_minute: 600 });
    await tenant.alert(["Weir shut"]);
    await tenant.deliveries("sent", 1);
    expect(mocks.telegram.shown[0].chat).toBe("-1009876543210");
    expect((await tenant.list("/channels"))[0].destination).toBe("chat -1009876543210");
  });
});

describe("a digest", () => {
  // A period of a day, since a test that ran across the end of one would get two digests.
  const digest_minutes = 1440;

  it("falls due at the next multiple of its period", async () => {
    await addChat({ digest_minutes: 10 });
    await tenant.alert(["Weir shut"]);
    await until(async () => {
      const [{ sent_at, next_attempt_at }] = await tenant.list("/deliveries");
      return sent_at || Date.parse(next_attempt_at) % 600_000 === 0;
    });
    const [{ created_at, next_attempt_at, sent_at }] = await tenant.list("/deliveries");
    const due = (Math.floor(Date.parse(created_at) / 600_000) + 1) * 600_000;
    expect(next_attempt_at ? Date.parse(next_attempt_at) === due : Date.parse(sent_at) >= due).toBe(true);
    await pipeline.db.query("DELETE FROM channels WHERE tenant_id = $1", [tenant.id]);
  });

  it("gathers alerts into as few messages as fit, without withdrawn items, while notices go at once", async () => {
    await addChat({ digest_minutes });
    await tenant.alert(titles(351));
    await tenant.held(351);
    await store(pipeline.db, [itemRecord(tenant.sourceId, "Flood 350", null)]);
    await raiseNotices(pipeline.db, [
      { tenantId: tenant.id, sourceId: null, kind: "k", dedupeKey: "k", message: "Look" },
    ]);
    await tenant.deliveries("sent", 1);
    await pipeline.db.query("UPDATE deliveries SET due_at = now() WHERE tenant_id = $1 AND due_at > now()", [
      tenant.id,
    ]);
    await tenant.deliveries("sent", 351);
    const digest = expect.stringMatching(/^📬 \d+ new alerts$/);
    expect(headlines()).toEqual(["⚠️ Notice from freshet", digest, digest]);
    expect(mocks.telegram.shown.flatMap(({ text }) => text.match(/Flood \d+/g) ?? [])).toEqual(titles(350));
    expect(mocks.telegram.shown[1].text).toContain("\n\nRivers\n• Flood 0");
  });

  it("is retried with the same members and id, though more alerts have come", async () => {
    mocks.email.refuseMail = () => "451 4.3.0 Try later";
    await tenant.addChannel({ ...mocks.destinations.email, digest_minutes });
    await tenant.alert(titles(3));
    await tenant.held(3);
    await tenant.skipWaits();
    await tenant.deliveries("retrying", 3);
    await tenant.alert(titles(2, "Drought"));
    mocks.email.refuseMail = () => undefined;
    await until(async () => {
      await tenant.skipWaits();
      return mocks.email.mails.length === 2;
    });
    const bySubject = Object.fromEntries(mocks.email.mails.map((mail) => [mail.subject, mail.messageId]));
    expect(Object.keys(bySubject).sort()).toEqual(["2 new alerts: Drought 0", "3 new alerts: Flood 0"]);
    expect(bySubject["3 new alerts: Flood 0"]).toBe(mocks.email.refused[0].messageId);
  });

  it("is sent at once when the channel stops using digests", async () => {
    const { id } = await addChat({ digest_minutes });
    await tenant.alert(["Weir shut"]);
    await tenant.api("PATCH", `/channels/${id}`, { digest_minutes: null });
    await tenant.deliveries("sent", 1);
    expect(headlines()).toEqual(["Weir shut"]);
  });
});
