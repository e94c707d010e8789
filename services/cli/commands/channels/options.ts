import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { type Field, kindOf } from "../../../domain/channels/fields.ts";
import { DISTINCT_FIELDS, EVERY_FIELD } from "../../../domain/channels/setup.ts";
import type { Timing } from "../../../domain/channels/timing.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { type TemplateOptions, templateFrom, withTemplate } from "./template.ts";
import { type TimingOptions, timingFrom, withTiming } from "./timing.ts";

export interface ChannelOptions extends CommonOptions, TimingOptions, TemplateOptions {
  name?: string;
  digest?: number | false;
  maxPerMinute?: number;
  notices?: boolean;
  test: boolean;
  /** The destination's fields, each under its option's name. */
  [option: string]: unknown;
}

const DIGEST_MINUTES = "10";

const optionNameOf = ({ option }: Field) => new Option(option).attributeName();

function optionFor(field: Field & { name: string }): Option {
  const uses = EVERY_FIELD.filter(({ name }) => name === field.name).map(({ type, help }) => `${type}: ${help}`);
  const option = new Option(field.option, uses.join("\n"));
  if (field.isList) return option.argParser((value, earlier?: string) => (earlier ? `${earlier}, ${value}` : value));
  return kindOf(field) === "number" ? option.argParser(wholeNumber) : option;
}

/** The options that `channels add` and `channels edit` share. */
export function withChannelOptions(command: Command): Command {
  const digest = new Option("--digest [minutes]", "one message for all alerts of each period");
  withCommonOptions(command).option("--name <name>", "what rules and commands call it");
  for (const field of DISTINCT_FIELDS) command.addOption(optionFor(field));
  return withTemplate(withTiming(command))
    .option("--no-template", "use freshet's own layout")
    .addOption(digest.preset(DIGEST_MINUTES).argParser(wholeNumber))
    .option("--no-digest", "send each alert at once")
    .option("--max-per-minute <count>", "a pace in place of the service's own; 0 restores that", wholeNumber)
    .option("--notices", "send notices as well as alerts, as by default")
    .option("--no-notices", "send only alerts")
    .option("--no-test", "send no test message")
    .addHelpText(
      "after",
      "\nGive - for an address, token or key to read it from standard input, out of the shell's history.",
    );
}

/** The options as the API names them. */
export async function channelFields(options: ChannelOptions, before?: Timing): Promise<Record<string, unknown>> {
  const { name, digest, maxPerMinute, notices } = options;
  const fields = {
    ...Object.fromEntries(DISTINCT_FIELDS.map((field) => [field.name, options[optionNameOf(field)]])),
    name,
    notices,
    digest_minutes: digest === false ? null : digest,
    ...timingFrom(options, before),
    max_per_minute: maxPerMinute === 0 ? null : maxPerMinute,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const piped = given.filter(([, value]) => value === "-").map(([field]) => field);
  if (piped.length > 1) throw new Error("Only one value can be read from standard input.");
  const template = await templateFrom(options);
  return {
    ...Object.fromEntries(given),
    ...(template !== undefined && { template }),
    ...(piped[0] && { [piped[0]]: (await text(process.stdin)).trim() }),
  };
}
