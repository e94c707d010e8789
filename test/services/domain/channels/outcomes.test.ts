import { once } from "node:events";
import { createServer } from "node:net";
import { SMTPServer } from "smtp-server";
import { describe, expect, it } from "vitest";
import { createHttpClient } from "../../../../infra/http/client.ts";
import { greetingName } from "../../../../infra/messaging/smtp.ts";
import { CHANNEL_TYPES } from "../../../../services/domain/channels/channel.ts";
import { findTelegramChat } from "../../../../services/domain/channels/types/telegram-chats.ts";
import { createMessageTransport } from "../../../../services/runtime/channels/outbound.ts";
import { anAlert } from "../../../support/channels/messages.ts";
import { SMTP_PASSWORD } from "../../../support/channels/smtp.ts";
import { BOT_TOKEN } from "../../../support/channels/telegram.ts";
import { mockServicesForFile } from "./outbound.ts";

const world = mockServicesForFile();
const sendTest = (type, changes?) => world.send(type, { type: "test" }, changes);
const telegram = (description: string, parameters?: object) => ({ ok: false, description, parameters });

it.each([
  ["webhook", 404, {}, "", { result: "failed" }],
  ["webhook", 302, { location: "/elsewhere" }, "", { result: "failed", error: expect.stringMatching(/not followed/) }],
  ["webhook", 410, {}, "", { result: "gone" }],
  ["webhook", 429, { "retry-after": "120" }, "", { result: "throttled", waitMs: 120_000 }],
  ["webhook", 429, { "retry-after": "soon" }, "", { result: "throttled", waitMs: undefined }],
  ["webhook", 429, { "retry-after": "2.0" }, "", { result: "throttled", waitMs: 2000 }],
  ["webhook", 503, { "retry-after": "7" }, "", { result: "unreachable", waitMs: 7000 }],
  ["telegram", 429, {}, { ok: false, parameters: { retry_after: 3 } }, { result: "throttled", waitMs: 3000 }],
  ["telegram", 400, {}, telegram("Bad Request: can't parse entities"), { result: "rejected" }],
  ["telegram", 400, {}, telegram("Bad Request: chat not found"), { result: "gone" }],
  [
    "telegram",
    400,
    {},
    telegram("upgraded", { migrate_to_chat_id: -1009876543210 }),
    { movedTo: { chat_id: "-1009876543210" } },
  ],
  ["telegram", 400, {}, telegram("Bad Request: have no rights to send a message"), { result: "gone" }],
  ["telegram", 400, {}, telegram("Bad Request: CHAT_WRITE_FORBIDDEN"), { result: "gone" }],
  ["telegram", 400, {}, telegram("Bad Request: TOPIC_CLOSED"), { result: "gone" }],
  ["telegram", 403, {}, telegram("Forbidden: bot was blocked by the user"), { result: "gone" }],
  ["telegram", 403, {}, "<html>A proxy says no</html>", { result: "failed" }],
  ["telegram", 502, {}, "", { result: "unreachable" }],
  ["slack", 400, {}, "invalid_payload", { result: "rejected" }],
  ["slack", 403, {}, "action_prohibited", { result: "gone" }],
  ["slack", 410, {}, "channel_is_archived", { result: "gone" }],
  ["slack", 429, { "retry-after": "2" }, "rate_limited", { result: "throttled", waitMs: 2000 }],
  ["slack", 500, {}, "rollup_error", { result: "failed" }],
  ["discord", 400, {}, { message: "Invalid Form Body", code: 50035 }, { result: "rejected" }],
  ["discord", 400, {}, { message: "Unknown Channel", code: 10003 }, { result: "gone" }],
  ["discord", 401, {}, { message: "Invalid Webhook Token", code: 50027 }, { result: "gone" }],
  ["discord", 404, {}, { message: "Unknown Webhook", code: 10015 }, { result: "gone" }],
  [
    "discord",
    429,
    { "retry-after": "1" },
    { message: "Slow", retry_after: 0.25 },
    { result: "throttled", waitMs: 250 },
  ],
  ["discord", 200, { "x-ratelimit-remaining": "0", "x-ratelimit-reset-after": "1.5" }, {}, { waitMs: 1500 }],
  ["ntfy", 403, {}, { code: 40301, error: "forbidden" }, { result: "gone" }],
  ["ntfy", 413, {}, { code: 41303, error: "too large" }, { result: "rejected" }],
  ["ntfy", 429, {}, { code: 42901, error: "limit reached" }, { result: "throttled", waitMs: 30_000 }],
  ["discord", 400, {}, { embeds: ["0"] }, { result: "rejected", error: "Discord answered 400: Invalid embeds" }],
  [
    "ntfy",
    429,
    {},
    { code: 42908, error: "daily quota" },
    { result: "throttled", waitMs: 3_600_000, isRationed: true },
  ],
])("%s answering %i %j %j", async (type, status, headers, body, expected) => {
  world.mocks[type].intercept = () => ({ status, headers, body });
  expect(await sendTest(type)).toMatchObject({ status, ...expected });
  expect(world.mocks[type].requests).toHaveLength(1);
});

it("opens a thread for each message in a Discord forum", async () => {
  const refusal = { status: 400, body: { message: "Must have a thread_name or thread_id", code: 220001 } };
  world.mocks.discord.intercept = ({ json }) => (json.thread_name?.length <= 100 ? undefined : refusal);
  const outcome = await world.send("discord", { type: "alert", alert: anAlert({ title: "Weir shut ".repeat(20) }) });
  expect(outcome.result).toBe("sent");
  expect(world.mocks.discord.accepted[0].json.thread_name).toMatch(/^Weir shut/);
});

it("hides a login that a server repeats as it received it", async () => {
  world.mocks.ntfy.intercept = ({ headers }) => ({ status: 401, body: { code: 40101, error: headers.authorization } });
  for (const login of ["jo:a-password", "only-a-token"]) {
    const url = world.mocks.ntfy.url.replace("//", `//${login}@`);
    expect((await sendTest("ntfy", { url, token: undefined })).error).toContain("Basic [secret].");
  }
  world.mocks.email.refuseRecipient = () =>
    `550 ${btoa(`\0alerts@example.com\0${SMTP_PASSWORD}`)} ${btoa(SMTP_PASSWORD)}`;
  expect((await sendTest("email")).error).toMatch(/550 \[secret\] \[secret\]$/);
});

it.each(["telegram", "email", "slack", "discord", "ntfy"] as const)("%s marks an edit as an update", async (type) => {
  await world.send(type, { type: "alert", alert: anAlert({}, { is_edit: true }) });
  const shown = type === "email" ? world.mocks.email.mails[0].subject : world.mocks[type].accepted[0].raw;
  expect(shown).toContain("Updated: Weir shut after flood");
});

it("reads Retry-After as a date too, by the receiver's own clock", async () => {
  const headers = { date: "Mon, 02 Mar 2020 08:00:00 GMT", "retry-after": "Mon, 02 Mar 2020 09:00:00 GMT" };
  world.mocks.webhook.intercept = () => ({ status: 429, headers });
  expect((await sendTest("webhook")).waitMs).toBe(3_600_000);
});

it.each(CHANNEL_TYPES)("a %s channel does not reach a private address unless it is allowed", async (type) => {
  const http = createHttpClient({ allowPrivate: [] });
  world.outbound.transport = createMessageTransport(http, 15_000);
  expect((await sendTest(type)).error).toContain("FRESHET_ALLOW_PRIVATE");
  expect(type === "email" ? world.mocks.email.mails : world.mocks[type].requests).toEqual([]);
  await http.close();
});

describe("email", () => {
  it.each([
    ["refuseRecipient", "450 4.2.0 Greylisted", "failed"],
    ["refuseRecipient", "550 5.1.1 No such user", "gone"],
    ["refuseRecipient", "550 5.7.1 Not today", "rejected"],
    ["refuseMail", "451 4.3.0 Try later", "failed"],
    ["refuseMail", "554 5.7.1 Looks like spam", "rejected"],
  ])("%s with %s is %s", async (hook, reply, result) => {
    world.mocks.email[hook] = () => reply;
    expect(await sendTest("email")).toMatchObject({ result, status: Number.parseInt(reply, 10) });
  });

  it("explains a wrong password without showing it", async () => {
    const outcome = await sendTest("email", { url: world.mocks.email.url.replace(SMTP_PASSWORD, "s3cr%2Ft") });
    expect(outcome.result).toBe("gone");
    expect(outcome.error).toMatch(/\[secret\] is not the password.*app password/);
  });

  it("sends as the server's user, with every escape in that decoded", async () => {
    await sendTest("email", { url: world.mocks.email.url.replace("alerts%40", "alerts%2Bfeeds%40") });
    expect(world.mocks.email.mails[0].from?.address).toBe("alerts+feeds@example.com");
  });

  it("never sends a password in clear unasked", async () => {
    const outcome = await sendTest("email", { url: world.mocks.email.url.replace("?tls=none", "") });
    expect(outcome).toMatchObject({ result: "unreachable", error: expect.stringContaining("?tls=none") });
    expect(world.mocks.email.logins).toBe(0);
  });

  it("uses the operator's server, wherever it is, under the operator's name", async () => {
    const http = createHttpClient({ allowPrivate: [] });
    world.outbound.transport = createMessageTransport(http, 15_000);
    Object.assign(world.outbound.addresses, { smtpUrl: world.mocks.email.url, smtpFrom: "feeds@example.org" });
    await sendTest("email", { url: undefined });
    expect(world.mocks.email.mails[0].from?.address).toBe("feeds@example.org");
    await http.close();
  });

  it.each(["smtps", "smtp"])("does not log in over %s to a server whose certificate is not trusted", async (scheme) => {
    let logins = 0;
    const server = new SMTPServer({
      secure: scheme === "smtps",
      closeTimeout: 100,
      disableReverseLookup: true,
      onAuth: () => logins++,
    });
    server.on("error", () => {});
    await once(server.listen(0, "127.0.0.1"), "listening");
    const outcome = await sendTest("email", {
      url: `${scheme}://jo:password@127.0.0.1:${(server.server.address() as any).port}`,
    });
    expect([outcome.result, outcome.error, logins]).toEqual([
      "unreachable",
      expect.stringMatching(/certificate.*NODE_EXTRA_CA_CERTS/),
      0,
    ]);
    await new Promise<void>((resolve) => server.close(resolve));
  });

  it("outlives a server that resets the connection at once", async () => {
    const rude = createServer((socket) => socket.resetAndDestroy());
    await once(rude.listen(0, "127.0.0.1"), "listening");
    const outcome = await sendTest("email", { url: `smtp://127.0.0.1:${(rude.address() as any).port}` });
    expect(outcome).toMatchObject({ result: "unreachable", error: expect.stringContaining("closed the connection") });
    await once(rude.close(), "close");
  });

  it("gives up on a server that never speaks", async () => {
    const silent = createServer((socket) => socket.resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    const http = createHttpClient({ allowPrivate: ["127.0.0.0/8"] });
    world.outbound.transport = createMessageTransport(http, 300);
    const outcome = await sendTest("email", { url: `smtp://127.0.0.1:${(silent.address() as any).port}` });
    expect(outcome).toMatchObject({ result: "unreachable", error: expect.stringContaining("did not answer") });
    await Promise.all([once(silent.close(), "close"), http.close()]);
  });
});

describe("finding a Telegram chat", () => {
  const find = (token = BOT_TOKEN) => findTelegramChat(world.outbound, token);
  const ann = { message: { chat: { id: 42, first_name: "Ann" } } };
  const club = (status: string) => ({
    my_chat_member: { chat: { id: -7, title: "Club" }, new_chat_member: { status } },
  });

  it("takes the only chat that the bot is still in", async () => {
    world.mocks.telegram.updates.push(ann, club("member"), ann, club("left"));
    expect(await find()).toBe("42");
  });

  it("does not guess between several", async () => {
    world.mocks.telegram.updates.push(ann, club("member"));
    await expect(find()).rejects.toThrow("42 (Ann), -7 (Club)");
  });

  it("says what to do when there is none, or the token is wrong", async () => {
    await expect(find()).rejects.toThrow("https://t.me/weir_bot");
    await expect(find("1:another-token")).rejects.toThrow("@BotFather");
  });
});

it.each([
  ["mx.example.net", "mx.example.net"],
  ["laptop", "example.com"],
  ["laptop.local", "example.com"],
  ["10.0.0.5", "example.com"],
])("greets a mail server from the host %s as %s", (host, name) => {
  expect(greetingName(host, "jo@example.com")).toBe(name);
});
