import type { Driver, Outbound } from "./driver.ts";
import type { Message } from "./message.ts";
import type { Outcome } from "./outcome.ts";
import { redact, secretsInUrl } from "./redact.ts";
import { shorten } from "./shorten.ts";
import { type DiscordConfig, discord } from "./types/discord.ts";
import { type EmailConfig, email } from "./types/email.ts";
import { type NtfyConfig, ntfy } from "./types/ntfy.ts";
import { type SlackConfig, slack } from "./types/slack.ts";
import { type TelegramConfig, telegram } from "./types/telegram.ts";
import { type WebhookConfig, webhook } from "./types/webhook.ts";

/** All that is needed to reach a destination. It is stored sealed, as a whole. */
export type ChannelConfig = WebhookConfig | TelegramConfig | EmailConfig | SlackConfig | DiscordConfig | NtfyConfig;
export type ChannelType = ChannelConfig["type"];

const DRIVERS: Record<ChannelType, Driver<ChannelConfig>> = { webhook, telegram, email, slack, discord, ntfy };

export const CHANNEL_TYPES = Object.keys(DRIVERS) as ChannelType[];

export const driverFor = (type: ChannelType) => DRIVERS[type];

const LONGEST_ERROR = 500;

/** Makes one attempt. It never rejects, and its error holds no secret. */
export async function send(config: ChannelConfig, message: Message, outbound: Outbound, now: Date): Promise<Outcome> {
  const driver = driverFor(config.type);
  const outcome = await driver
    .send(config, message, outbound, now)
    .catch((error: Error): Outcome => ({ result: "unreachable", status: null, error: error.message }));
  if (outcome.error === null) return outcome;
  const { smtpUrl } = outbound.addresses;
  const error = redact(outcome.error, [...driver.secrets(config), ...(smtpUrl ? secretsInUrl(smtpUrl) : [])]);
  // The words are a stranger's, and go into Postgres and onto terminals.
  return { ...outcome, error: shorten(error.replace(/[\p{Cc}\s]+/gu, " ").toWellFormed(), LONGEST_ERROR) };
}
