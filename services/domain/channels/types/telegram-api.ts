import { z } from "zod";
import { type Outbound, parseAnswer } from "../driver.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome, secondsToMs } from "../outcome.ts";
import { joinPresent } from "../shorten.ts";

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
  if (migrate_to_chat_id)
    return { ...outcome, result: "throttled", waitMs: 0, movedTo: { chat_id: `${migrate_to_chat_id}` } };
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
