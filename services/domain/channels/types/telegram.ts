import { z } from "zod";
import { type Card, cardFor } from "../card.ts";
import { digestLines, type Style } from "../digest.ts";
import type { Driver } from "../driver.ts";
import type { ValuesOf } from "../fields.ts";
import { escapeHtml, htmlLink } from "../markup.ts";
import type { Content, Digest, Message, Worded } from "../message.ts";
import { joinPresent } from "../shorten.ts";
import { callBot, classifyTelegram, tokenSecrets } from "./telegram-api.ts";
import { findTelegramChat } from "./telegram-chats.ts";
import { faultInHtml, telegramMarkup } from "./telegram-markup.ts";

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

/** As much as the note of a failed template can take. */
const FAULT_ROOM = `<i>${"x".repeat(250)}</i>`;

function renderCard(card: Card): string {
  const heading = `${card.icon} <b>${htmlLink(card.link?.url, escapeHtml(card.headline))}</b>`;
  return joinPresent(
    [
      joinPresent([heading, card.byline && escapeHtml(card.byline)], "\n"),
      card.body && escapeHtml(card.body),
      card.reason && `<i>${escapeHtml(card.reason)}</i>`,
    ],
    "\n\n",
  );
}

const DIGEST: Style = {
  heading: (name) => `\n<b>${escapeHtml(name)}</b>`,
  line: ({ text, url, note }) => `• ${htmlLink(url, escapeHtml(text))}${note ? ` (${escapeHtml(note)})` : ""}`,
};

const layOut = (content: Content & Worded) =>
  [renderCard(cardFor(content)), ...(content.type === "digest" ? digestLines(content, DIGEST) : [])].join("\n");

function holds(digest: Digest): boolean {
  const html = layOut(digest) + FAULT_ROOM;
  return html.length <= telegramMarkup.longest && !faultInHtml(html);
}

function render(message: Message) {
  const card = cardFor(message);
  return {
    text: message.templated ?? layOut(message),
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
  sharedPace: ({ token }) => ({ key: token, intervalMs: 40, burst: 1 }),
  holds,
  markup: telegramMarkup,

  async send({ token, chat_id, thread_id }, message, outbound, now) {
    const parameters = { chat_id, message_thread_id: thread_id, ...render(message) };
    return classifyTelegram(await callBot(outbound, token, "sendMessage", parameters), now);
  },
};
