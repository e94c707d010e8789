import { z } from "zod";
import { alertCard, type Card, cardFor } from "../card.ts";
import type { Driver } from "../driver.ts";
import type { ValuesOf } from "../fields.ts";
import { escapeHtml } from "../markup.ts";
import type { Alert, Message } from "../message.ts";
import { joinPresent, shorten } from "../shorten.ts";
import { callBot, classifyTelegram, tokenSecrets } from "./telegram-api.ts";
import { findTelegramChat } from "./telegram-chats.ts";

const CHAT = "must be a chat's number, or a public channel's @name";

const fields = {
  token: {
    schema: z
      .string()
      .trim()
      .regex(/^\d{1,20}:[\w-]{1,200}$/, "must be a bot token as @BotFather gives it: digits, a colon, then letters"),
    label: "Bot token",
    help: "The bot's token, from @BotFather.",
    option: "--token <token>",
  },
  chat_id: {
    schema: z
      .union(
        [
          z.int(),
          z
            .string()
            .trim()
            .regex(/^(-?\d{1,16}|@\w{4,32})$/, CHAT),
        ],
        CHAT,
      )
      .optional(),
    label: "Chat id",
    help: "The chat's id or @name. Without it, the one chat that has written to the bot lately is used.",
    option: "--chat <id>",
    isFilledIn: true,
  },
  thread_id: {
    schema: z.int().positive().optional(),
    label: "Thread id",
    help: "A topic of a forum group.",
    option: "--thread <id>",
  },
};

type Given = ValuesOf<typeof fields>;

// Telegram allows 4,096 characters without markup, 32,768 bytes with it, and 100 links or styled spans.
// The heading of a digest takes a little of each.
const DIGEST_ROOM = { characters: 4000, bytes: 32_000, alerts: 45 };

const linked = (card: Card, text: string) =>
  card.link ? `<a href="${escapeHtml(card.link.url)}">${escapeHtml(text)}</a>` : escapeHtml(text);

function renderCard(card: Card): string {
  const heading = `${card.icon} <b>${linked(card, card.headline)}</b>`;
  return joinPresent(
    [
      joinPresent([heading, card.byline && escapeHtml(card.byline)], "\n"),
      card.body && escapeHtml(card.body),
      card.reason && `<i>${escapeHtml(card.reason)}</i>`,
    ],
    "\n\n",
  );
}

function digestEntry(alert: Alert): { html: string; characters: number } {
  const card = alertCard(alert);
  const note = shorten(joinPresent([card.reason, card.byline], " · "), 200);
  return {
    html: `\n\n${card.icon} ${linked(card, card.preview)}\n<i>${escapeHtml(note)}</i>`,
    characters: `\n\n${card.icon} ${card.preview}\n${note}`.length,
  };
}

function digestRoom(alerts: Alert[]): number {
  let characters = 0;
  let bytes = 0;
  const overflow = alerts.findIndex((alert, index) => {
    const entry = digestEntry(alert);
    characters += entry.characters;
    bytes += Buffer.byteLength(entry.html);
    return index === DIGEST_ROOM.alerts || characters > DIGEST_ROOM.characters || bytes > DIGEST_ROOM.bytes;
  });
  return overflow === -1 ? alerts.length : overflow;
}

function render(message: Message) {
  const card = cardFor(message);
  const entries = message.type === "digest" ? message.alerts.map((alert) => digestEntry(alert).html) : [];
  return {
    text: renderCard(card) + entries.join(""),
    parse_mode: "HTML",
    // The preview is of the first link. Naming its address would have Telegram refuse the message if it dislikes that.
    link_preview_options: { is_disabled: !(card.pictureUrl && card.link) },
  };
}

export const telegram: Driver<Given & { chat_id: string }, Given> = {
  label: "Telegram",
  fields,
  mainField: "token",
  example: "123456:BOT-TOKEN --digest",
  complete: async (given, outbound) => ({
    ...given,
    chat_id: String(given.chat_id ?? (await findTelegramChat(outbound, given.token))),
  }),

  concurrency: 1,
  describe: ({ chat_id }) => `chat ${chat_id}`,
  secrets: ({ token }) => tokenSecrets(token),
  // One a second to a person, 20 a minute to a group or channel, and 30 a second for the whole bot.
  pace: ({ chat_id }) => ({ intervalMs: /^\d/.test(chat_id) ? 1000 : 3000, burst: 1 }),
  sharedPace: ({ token }) => ({ key: token, intervalMs: 40 }),
  digestRoom,

  async send({ token, chat_id, thread_id }, message, outbound, now) {
    const parameters = { chat_id, message_thread_id: thread_id, ...render(message) };
    return classifyTelegram(await callBot(outbound, token, "sendMessage", parameters), now);
  },
};
