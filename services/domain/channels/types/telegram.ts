import { z } from "zod";
import { alertCard, type Card, cardFor } from "../card.ts";
import { type Driver, type Outbound, parseAnswer } from "../driver.ts";
import { escapeHtml } from "../markup.ts";
import type { Alert, Message } from "../message.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome, secondsToMs } from "../outcome.ts";
import { joinPresent, shorten } from "../shorten.ts";

const CHAT = "must be a chat's number, or a public channel's @name";

export const telegramFields = z.strictObject({
  type: z.literal("telegram"),
  token: z
    .string()
    .trim()
    .regex(/^\d{1,20}:[\w-]{1,200}$/, "must be a bot token as @BotFather gives it: digits, a colon, then letters"),
  chat_id: z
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
    .optional()
    .describe("Without it, the one chat that has written to the bot lately is used."),
  thread_id: z.int().positive().optional().describe("A topic of a forum group."),
});

export interface TelegramConfig {
  type: "telegram";
  token: string;
  chat_id: string;
  thread_id?: number;
}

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

const refusal = z.object({
  ok: z.literal(false),
  description: z.string().optional(),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.int().optional() }).optional(),
});

const LOST_CHAT =
  /(chat|thread) not found|deactivated|rights|CHAT_(WRITE_FORBIDDEN|RESTRICTED|ADMIN_REQUIRED)|CHANNEL_PRIVATE|PEER_ID_INVALID|TOPIC_(CLOSED|DELETED)/i;

const ADVICE: Record<number, string> = {
  400: "Check the chat id, and that the bot has been started in that chat, or added to it with the right to write",
  401: "The bot token is wrong or was revoked: @BotFather shows the current one",
  403: "Unblock the bot, or add it to the chat again",
  404: "The bot token is wrong: @BotFather shows the current one",
};

export function classifyTelegram(answer: HttpAnswer, now: Date): Outcome {
  const { status } = answer;
  const body = isSuccess(answer) ? undefined : parseAnswer(refusal, answer);
  const error = joinPresent([`Telegram answered ${status}`, body?.description ?? null], ": ");
  const outcome = classifyHttp(answer, now, error);
  if (!body) return outcome;
  const { retry_after, migrate_to_chat_id } = body.parameters ?? {};
  if (migrate_to_chat_id) return { ...outcome, result: "throttled", waitMs: 0, movedToChat: `${migrate_to_chat_id}` };
  if (status === 400 && !LOST_CHAT.test(error)) return { ...outcome, result: "rejected" };
  if (status in ADVICE) return { ...outcome, result: "gone", error: `${error}. ${ADVICE[status]}` };
  return { ...outcome, waitMs: secondsToMs(retry_after) ?? outcome.waitMs };
}

export function callBot({ transport, addresses }: Outbound, token: string, method: string, parameters: object) {
  const url = `${addresses.telegramUrl.replace(/\/+$/, "")}/bot${token}/${method}`;
  return transport.post(url, JSON.stringify(parameters));
}

/** The part after the colon is the secret; the bot's number before it is public. */
export const tokenSecrets = (token: string) => [token, token.slice(token.indexOf(":") + 1)];

export const telegram: Driver<TelegramConfig> = {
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
