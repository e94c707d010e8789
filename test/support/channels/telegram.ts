import { createLimiter, startMockServer } from "./mock-server.ts";

export const BOT_TOKEN = "700100200:mock-bot-token-for-these-tests";

const refuse = (status: number, description: string, parameters?: object) => ({
  status,
  body: { ok: false, error_code: status, description, parameters },
});

/** The text that Telegram would show, or null if it would refuse the markup. */
function readTelegramHtml(html: string): string | null {
  const open: string[] = [];
  let shown = "";
  const token = /<(b|i)>|<(a) href="https?:[^"<>]*">|<\/(\w+)>|&(lt|gt|amp|quot);|([^<>&]+)|./gs;
  for (const [, style, link, closing, entity, plain] of html.matchAll(token)) {
    if (style || link) open.push(style ?? link);
    else if (entity) shown += { lt: "<", gt: ">", amp: "&", quot: '"' }[entity];
    else if (plain) shown += plain;
    else if (!closing || open.pop() !== closing) return null;
  }
  return open.length === 0 ? shown : null;
}

/** `paced: false` lifts the limits on speed, for tests about something else. */
export async function startTelegram({ paced = true } = {}) {
  const limits = { person: createLimiter(1, 1000), group: createLimiter(1, 3000), bot: createLimiter(30, 1000 / 30) };
  const state = {
    updates: [] as object[],
    hasChat: (chat: string) => chat !== "404",
    shown: [] as { chat: string; text: string; at: number }[],
  };

  function sendMessage({ chat_id, text, parse_mode }: any) {
    const chat = String(chat_id);
    if (!state.hasChat(chat)) return refuse(400, "Bad Request: chat not found");
    if (!text.isWellFormed()) return refuse(400, "Bad Request: text must be encoded in UTF-8");
    const shown = parse_mode === "HTML" ? readTelegramHtml(text) : text;
    if (shown === null) return refuse(400, "Bad Request: can't parse entities");
    if (!shown.trim()) return refuse(400, "Bad Request: message text is empty");
    if (shown.length > 4096 || Buffer.byteLength(text) > 32_768) return refuse(400, "Bad Request: message is too long");
    if (text.split("</").length > 101) return refuse(400, "Bad Request: ENTITIES_TOO_LONG");
    const wait = paced && Math.ceil(limits[/^\d/.test(chat) ? "person" : "group"](chat) || limits.bot());
    if (wait) return refuse(429, `Too Many Requests: retry after ${wait}`, { retry_after: wait });
    state.shown.push({ chat, text: shown, at: Date.now() });
    return { status: 200, body: { ok: true, result: { message_id: state.shown.length } } };
  }

  const mock = await startMockServer(({ url, json }) => {
    const [, bot, method] = url.pathname.split("/");
    if (bot !== `bot${BOT_TOKEN}`) return refuse(401, "Unauthorized");
    if (method === "getMe") return { status: 200, body: { ok: true, result: { username: "weir_bot" } } };
    if (method === "getUpdates") return { status: 200, body: { ok: true, result: state.updates } };
    return method === "sendMessage" ? sendMessage(json) : refuse(404, "Not Found");
  });
  return Object.assign(mock, state);
}
