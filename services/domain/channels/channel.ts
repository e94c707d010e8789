import type { Driver, Outbound } from "./driver.ts";
import type { Message } from "./message.ts";
import type { Outcome } from "./outcome.ts";
import { redact, secretsInUrl } from "./redact.ts";
import { shorten } from "./shorten.ts";
import { discord } from "./types/discord.ts";
import { email } from "./types/email.ts";
import { ntfy } from "./types/ntfy.ts";
import { slack } from "./types/slack.ts";
import { telegram } from "./types/telegram.ts";
import { webhook } from "./types/webhook.ts";

const DRIVERS = { webhook, telegram, email, slack, discord, ntfy };

export type ChannelType = keyof typeof DRIVERS;
export const CHANNEL_TYPES = Object.keys(DRIVERS) as ChannelType[];

/** All that is needed to reach a destination. It is stored sealed, as a whole. Only its type's driver knows its fields. */
export interface ChannelConfig {
  type: ChannelType;
  [field: string]: unknown;
}

export const driverFor = (type: ChannelType): Driver<object> => DRIVERS[type];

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
