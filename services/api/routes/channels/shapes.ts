import { z } from "zod";
import { CHANNEL_TYPES } from "../../../domain/channels/channel.ts";
import { kindOf } from "../../../domain/channels/fields.ts";
import { LONGEST_TEMPLATE } from "../../../domain/channels/markup.ts";
import { RESULTS } from "../../../domain/channels/outcome.ts";
import { DISTINCT_FIELDS, destinationShape } from "../../../domain/channels/setup.ts";
import { DAYS, quietHours, schedule } from "../../../domain/channels/timing.ts";
import { storableString } from "../../shapes.ts";

export const channel = z
  .object({
    id: z.int(),
    name: z.string(),
    type: z.enum(CHANNEL_TYPES),
    destination: z.string().describe("As much of the destination as is not secret."),
    digest_minutes: z.int().nullable(),
    schedule: z
      .object({ at: z.union([z.string(), z.array(z.string())]), days: z.array(z.enum(DAYS)), time_zone: z.string() })
      .nullable(),
    quiet: z.object({ from: z.string(), until: z.string(), time_zone: z.string() }).nullable(),
    template: z.string().nullable(),
    max_per_minute: z.int().nullable(),
    notices: z.boolean(),
    status: z.enum(["active", "paused", "disabled"]),
    queued: z.int().describe("Deliveries that are pending or retrying."),
    is_behind: z.boolean().describe("1,000 deliveries are due, or one has been for an hour."),
    last_error: z.string().nullable().describe("Why it is failing or disabled. Null once a message gets through."),
    failing_since: z.date().nullable(),
    last_sent_at: z.date().nullable(),
    created_at: z.date(),
  })
  .meta({ id: "Channel" });

export const channelInFull = channel
  .extend({ undelivered: z.int().describe("Deliveries that never reached it, and are now dead letters.") })
  .meta({ id: "ChannelInFull" });

export const savedChannel = channel
  .extend({
    secret: z.string().optional().describe("A webhook's signing key, if this request made it. It is not shown again."),
  })
  .meta({ id: "SavedChannel" });
export type SavedChannel = z.infer<typeof savedChannel>;

const template = storableString
  .max(LONGEST_TEMPLATE)
  .regex(/\S/, "must not be blank")
  .overwrite((text) => text.replaceAll("\r\n", "\n"));

const options = {
  name: z.string().trim().min(1).max(100).regex(/\D/, "must not be only digits, which would read as an id").optional(),
  digest_minutes: z
    .int()
    .min(1)
    .max(1440)
    .nullish()
    .describe("One digest in this many minutes. It replaces a schedule."),
  schedule: schedule.nullish().describe("Send only briefings, at these times. It replaces digest_minutes."),
  quiet: quietHours.nullish().describe("Hold messages during these hours, and then send them as a digest."),
  template: template.nullish().describe("A Liquid template for its messages."),
  max_per_minute: z.int().min(1).max(60_000).nullish().describe("Replaces the service's own pace."),
  notices: z.boolean().optional().describe("Whether it gets notices as well as alerts. By default it does."),
  test: z.boolean().optional().describe("Send a test message first, and save nothing if it fails."),
};

const additions = CHANNEL_TYPES.map((type) => destinationShape(type).extend(options));
type Addition = (typeof additions)[number];

export const newChannel = z
  .discriminatedUnion("type", additions as [Addition, ...Addition[]])
  .meta({ id: "NewChannel" });

const UNCHECKED = { text: z.string(), number: z.int(), either: z.union([z.string(), z.int()]) };
const UNCHECKED_LIST = z.union([z.string(), z.array(z.string())]);
const changedFields = DISTINCT_FIELDS.map((field) => [
  field.name,
  (field.isList ? UNCHECKED_LIST : UNCHECKED[kindOf(field)])
    .nullish()
    .meta({ description: field.whenRemoved && `Null means: ${field.whenRemoved}.` }),
]);

/** The destination's fields are checked once the channel's type is known. */
export const channelChanges = z.strictObject({
  ...options,
  status: z.enum(["active", "paused"]).optional(),
  ...(Object.fromEntries(changedFields) as object),
});

export const testResult = z
  .object({ result: z.enum(RESULTS), status_code: z.int().nullable(), error: z.string().nullable() })
  .meta({ id: "ChannelTest" });
export type TestResult = z.infer<typeof testResult>;

export const previewRequest = z.strictObject({
  channel_id: z.int().optional(),
  type: z.enum(CHANNEL_TYPES).optional().describe("For a channel that is not saved yet."),
  template: template.optional().describe("By default, the channel's own."),
  limit: z.int().min(1).max(20).default(3).describe("How many alerts to try it on."),
});

export const previewResult = z
  .object({
    is_sample: z.boolean().describe("There are no alerts yet, so a made-up one is used."),
    messages: z
      .array(
        z.object({
          alert_id: z.int().nullable(),
          subject: z.string(),
          output: z.string().nullable().describe("In the service's markup. Null if it is blank or fails."),
          error: z.string().nullable(),
        }),
      )
      .describe("One for each alert, and then their digest if the template can show one."),
  })
  .meta({ id: "TemplatePreview" });
export type Preview = z.infer<typeof previewResult>;

export const collapseResult = z
  .object({
    listed: z.int().describe("The newest deliveries, which the digest lists."),
    collapsed: z.int().describe("The older ones, which it only counts."),
  })
  .meta({ id: "Collapse" });
export type Collapse = z.infer<typeof collapseResult>;

export const resendResult = z
  .object({
    resent: z.int().describe("Deliveries that had been given up, and are queued again."),
    queued: z.int().describe("Those, and the ones that were still waiting."),
  })
  .meta({ id: "Resent" });
export type Resent = z.infer<typeof resendResult>;
