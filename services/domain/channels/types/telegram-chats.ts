import { z } from "zod";
import { ChannelError } from "../channel-error.ts";
import { type Outbound, parseAnswer } from "../driver.ts";
import { isSuccess } from "../outcome.ts";
import { redact } from "../redact.ts";
import { callBot, classifyTelegram, tokenSecrets } from "./telegram-api.ts";

const event = z
  .object({
    chat: z.object({ id: z.int(), title: z.string().optional(), first_name: z.string().optional() }),
    migrate_to_chat_id: z.int().optional(),
    new_chat_member: z.object({ status: z.string() }).optional(),
  })
  .optional();
const updates = z.array(z.object({ message: event, channel_post: event, my_chat_member: event }));
const bot = z.object({ username: z.string() });

async function ask<Shape>(outbound: Outbound, token: string, method: string, shape: z.ZodType<Shape>): Promise<Shape> {
  const refuse = (reason: string) => new ChannelError("refused", redact(reason, tokenSecrets(token)));
  // No offset is given, since one would make Telegram forget updates that the bot's own program may want.
  const answer = await callBot(outbound, token, method, {}).catch((error: Error) => {
    throw refuse(error.message);
  });
  if (answer.status === 409) throw refuse("Another program receives this bot's messages, so give the chat id yourself");
  if (!isSuccess(answer)) throw refuse(classifyTelegram(answer, new Date(0)).error ?? "");
  const body = parseAnswer(z.object({ result: shape }), answer);
  if (!body) throw refuse("Telegram's answer could not be read, so give the chat id yourself");
  return body.result;
}

/** The chats that the bot is still in, by id, with their names. */
function chatsIn(history: z.infer<typeof updates>): Map<number, string> {
  const chats = new Map<number, string>();
  for (const update of history) {
    const seen = update.message ?? update.channel_post ?? update.my_chat_member;
    if (!seen) continue;
    const hasLeft = seen.migrate_to_chat_id || /^(left|kicked)$/.test(seen.new_chat_member?.status ?? "");
    if (hasLeft) chats.delete(seen.chat.id);
    else chats.set(seen.chat.id, seen.chat.title ?? seen.chat.first_name ?? "unnamed");
  }
  return chats;
}

/** Anyone can write to a bot, so with several chats it never guesses. */
export async function findTelegramChat(outbound: Outbound, token: string): Promise<string> {
  const chats = [...chatsIn(await ask(outbound, token, "getUpdates", updates))];
  const [only] = chats;
  if (only && chats.length === 1) return String(only[0]);
  if (only) {
    const choices = chats.map(([id, name]) => `${id} (${name})`).join(", ");
    throw new ChannelError("several_chats", `The bot is in several chats. Give the id of one: ${choices}`);
  }
  const { username } = await ask(outbound, token, "getMe", bot);
  throw new ChannelError(
    "no_chat",
    `Nobody has written to the bot lately. Open https://t.me/${username} and press Start, or add the bot to a group`,
  );
}
