import { z } from "zod";
import { CHANNEL_TYPES } from "../../../domain/channels/channel.ts";
import { RESULTS } from "../../../domain/channels/outcome.ts";
import { discordFields } from "../../../domain/channels/types/discord.ts";
import { emailFields } from "../../../domain/channels/types/email.ts";
import { ntfyFields } from "../../../domain/channels/types/ntfy.ts";
import { slackFields } from "../../../domain/channels/types/slack.ts";
import { telegramFields } from "../../../domain/channels/types/telegram.ts";
import { webhookFields } from "../../../domain/channels/types/webhook.ts";

export const channel = z
  .object({
    id: z.int(),
    name: z.string(),
    type: z.enum(CHANNEL_TYPES),
    destination: z.string().describe("As much of the destination as is not secret."),
    digest_minutes: z.int().nullable(),
    max_per_minute: z.int().nullable(),
    notices: z.boolean(),
    status: z.enum(["active", "paused", "disabled"]),
    queued: z.int().describe("Deliveries that are pending or retrying."),
    last_error: z.string().nullable().describe("Why it is failing or disabled. Null once a message gets through."),
    failing_since: z.date().nullable(),
    last_sent_at: z.date().nullable(),
    created_at: z.date(),
  })
  .meta({ id: "Channel" });

export const savedChannel = channel
  .extend({
    secret: z.string().optional().describe("A webhook's signing key, if this request made it. It is not shown again."),
  })
  .meta({ id: "SavedChannel" });
export type SavedChannel = z.infer<typeof savedChannel>;

const options = {
  name: z.string().trim().min(1).max(100).regex(/\D/, "must not be only digits, which would read as an id").optional(),
  digest_minutes: z
    .int()
    .min(1)
    .max(1440)
    .nullish()
    .describe("Telegram and email only: one digest in this many minutes."),
  max_per_minute: z.int().min(1).max(60_000).nullish().describe("Replaces the service's own pace."),
  notices: z.boolean().optional().describe("Whether it gets notices as well as alerts. By default it does."),
  test: z.boolean().optional().describe("Send a test message first, and save nothing if it fails."),
};

export const newChannel = z
  .discriminatedUnion("type", [
    webhookFields.extend(options),
    telegramFields.extend(options),
    emailFields.extend(options),
    slackFields.extend(options),
    discordFields.extend(options),
    ntfyFields.extend(options),
  ])
  .meta({ id: "NewChannel" });

const text = z.string().nullish();

/** The destination's fields are checked once the channel's type is known. */
export const channelChanges = z
  .strictObject({
    ...options,
    status: z.enum(["active", "paused"]).optional(),
    url: text,
    secret: text.describe("Null makes a new signing key. The old one signs too for a day."),
    token: text,
    chat_id: z.union([z.string(), z.int()]).nullish(),
    thread_id: z.int().nullish(),
    to: text,
    from: text,
    topic: text,
    priority: z.int().nullish(),
  })
  .meta({ id: "ChannelChanges" });

export const testResult = z
  .object({ result: z.enum(RESULTS), status_code: z.int().nullable(), error: z.string().nullable() })
  .meta({ id: "ChannelTest" });
export type TestResult = z.infer<typeof testResult>;
