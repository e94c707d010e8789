import { z } from "zod";
import type { ChannelConfig } from "./channel.ts";
import { ChannelError } from "./channel-error.ts";
import type { Outbound } from "./driver.ts";
import { discordFields } from "./types/discord.ts";
import { emailFields, mailRoute } from "./types/email.ts";
import { ntfyFields } from "./types/ntfy.ts";
import { slackFields } from "./types/slack.ts";
import { telegramFields } from "./types/telegram.ts";
import { findTelegramChat } from "./types/telegram-chats.ts";
import { newSigningKey, type WebhookConfig, webhookFields } from "./types/webhook.ts";

/** A destination as a user gives it. */
export const destinationFields = z.discriminatedUnion("type", [
  webhookFields,
  telegramFields,
  emailFields,
  slackFields,
  discordFields,
  ntfyFields,
]);
export type DestinationFields = z.infer<typeof destinationFields>;

/** These refuse any body but their own, and their users call them webhooks too. */
const CHAT_WEBHOOKS = {
  slack: /^https:\/\/hooks\.slack\.com\/services\//i,
  discord: /^https:\/\/(\w+\.)?discord(app)?\.com\/api\/(v\d+\/)?webhooks\//i,
};

function refuseOtherService({ type, url }: { type: string; url: string }): void {
  const meant = Object.entries(CHAT_WEBHOOKS).find(([, pattern]) => pattern.test(url))?.[0] ?? type;
  if (meant !== type) throw new ChannelError("invalid", `This address needs a channel of type ${meant}, not ${type}`);
}

/** Fills in what the user may leave out. Throws a ChannelError if that cannot be done. */
export async function completeConfig(fields: DestinationFields, outbound: Outbound): Promise<ChannelConfig> {
  switch (fields.type) {
    case "webhook":
      refuseOtherService(fields);
      return { ...fields, secret: fields.secret ?? newSigningKey() };
    case "telegram":
      return { ...fields, chat_id: String(fields.chat_id ?? (await findTelegramChat(outbound, fields.token))) };
    case "email":
      mailRoute(fields, outbound.addresses);
      return fields;
    case "ntfy":
      // Posted to the topic's own address, the JSON would be shown as the message.
      return { ...fields, url: fields.url?.replace(new RegExp(`(//.+/)${fields.topic}/?$`), "$1") };
    default:
      refuseOtherService(fields);
      return fields;
  }
}

/** The stored destination with some fields replaced, still to be checked. A null removes a field. */
export function withChanges(config: ChannelConfig, changes: Record<string, unknown>): Record<string, unknown> {
  // A new ntfy server is not told the old one's topic or token, or an edit would be a way to read them.
  const kept = config.type === "ntfy" && "url" in changes ? { priority: config.priority } : config;
  const merged = { ...kept, retiring: null, ...changes, type: config.type };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}

const KEY_OVERLAP_MS = 24 * 3_600_000;

export function retireOldKey(before: WebhookConfig, after: WebhookConfig, now: Date): WebhookConfig {
  const retiring =
    before.secret === after.secret ? before.retiring : { secret: before.secret, until: now.getTime() + KEY_OVERLAP_MS };
  return { ...after, retiring };
}
