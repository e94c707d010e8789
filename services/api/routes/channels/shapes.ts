import { z } from "zod";
import { CHANNEL_TYPES } from "../../../domain/channels/channel.ts";
import { kindOf } from "../../../domain/channels/fields.ts";
import { RESULTS } from "../../../domain/channels/outcome.ts";
import { DIGEST_TYPES, DISTINCT_FIELDS, destinationShape } from "../../../domain/channels/setup.ts";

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
    .describe(`One digest in this many minutes. Only for the types ${DIGEST_TYPES.join(", ")}.`),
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
const changedFields = DISTINCT_FIELDS.map((field) => [
  field.name,
  UNCHECKED[kindOf(field)].nullish().meta({ description: field.whenRemoved }),
]);

/** The destination's fields are checked once the channel's type is known. */
export const channelChanges = z
  .strictObject({
    ...options,
    status: z.enum(["active", "paused"]).optional(),
    ...(Object.fromEntries(changedFields) as object),
  })
  .meta({ id: "ChannelChanges" });

export const testResult = z
  .object({ result: z.enum(RESULTS), status_code: z.int().nullable(), error: z.string().nullable() })
  .meta({ id: "ChannelTest" });
export type TestResult = z.infer<typeof testResult>;
