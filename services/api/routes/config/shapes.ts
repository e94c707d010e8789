// An entry of the file is the body of the request that adds such a thing, with names in place of ids.
import { z } from "zod";
import { ACTIONS } from "../../../domain/config/changes.ts";
import { SECTIONS } from "../../../domain/config/file.ts";
import { channelChanges, newChannel } from "../channels/shapes.ts";
import { ruleChanges } from "../rules/input.ts";
import { newSource } from "../sources/shapes.ts";

export const sourceEntry = newSource.omit({ discover: true });

const channelEntries = newChannel.options.map((option) =>
  option.omit({ test: true }).required({ name: true }).extend({ status: channelChanges.shape.status }),
);
type ChannelEntry = (typeof channelEntries)[number];

export const channelEntry = z.discriminatedUnion("type", channelEntries as [ChannelEntry, ...ChannelEntry[]]);

const names = z.array(z.string().trim()).max(10_000).optional();

export const ruleEntry = ruleChanges
  .omit({ source_ids: true, channel_ids: true })
  .required({ name: true })
  .extend({
    sources: names.describe("Addresses or titles. Only these sources, and those with one of the tags."),
    channels: names.describe("Names. A rule that names none goes to all."),
  });

const configFile = z
  .strictObject({
    sources: z.array(z.union([sourceEntry, z.string().describe("An address.")])).nullable(),
    channels: z.array(channelEntry).nullable(),
    rules: z.array(ruleEntry).nullable(),
  })
  .partial();

const VARIABLE = { type: "string", pattern: "\\$\\{[A-Za-z_][A-Za-z0-9_]*\\}" } as const;

/** A variable may stand wherever a single value has a set form. */
function allowVariable({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  const { description, ...own } = jsonSchema;
  if (!own.pattern && !own.format && !own.enum && own.type !== "integer" && own.type !== "boolean") return;
  for (const key of Object.keys(own)) delete jsonSchema[key];
  jsonSchema.anyOf = [own, VARIABLE];
}

export const jsonSchemaOfFile = () => ({
  title: "freshet's sources, channels and rules",
  ...z.toJSONSchema(configFile, { io: "input", target: "draft-7", override: allowVariable }),
  patternProperties: { "^x-": {} },
});

export const applying = z.strictObject({
  file: z.string().describe("The file's text, in YAML or JSON."),
  variables: z.record(z.string(), z.string()).optional().describe("The values of the variables that it names."),
  dry_run: z.boolean().optional().describe("Check it all and say what would change, but change nothing."),
  prune: z.boolean().optional().describe("Remove what the file's sections do not list."),
});

const shown = z.string().nullable();

export const applied = z
  .object({
    changes: z.array(
      z.object({
        section: z.enum(SECTIONS),
        action: z.enum(ACTIONS),
        name: z.string(),
        fields: z.array(z.object({ field: z.string(), before: shown, after: shown })),
        secret: z.string().optional().describe("A signing key that this request made. It is not shown again."),
      }),
    ),
    unchanged: z.int(),
    unlisted: z.int().describe("How many were left alone that `prune` would remove."),
    warnings: z.array(z.string()).describe("Of active rules whose tags no source has, or whose sources are gone."),
  })
  .meta({ id: "AppliedConfig" });

export type Applied = z.infer<typeof applied>;
