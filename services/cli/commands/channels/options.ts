import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";

export interface ChannelOptions extends CommonOptions {
  name?: string;
  url?: string;
  secret?: string;
  token?: string;
  chat?: string;
  thread?: number;
  to?: string;
  from?: string;
  topic?: string;
  priority?: number;
  digest?: number | false;
  maxPerMinute?: number;
  notices?: boolean;
  test: boolean;
}

const DIGEST_MINUTES = "10";

/** The options that `channels add` and `channels edit` share. */
export function withChannelOptions(command: Command): Command {
  const digest = new Option("--digest [minutes]", "telegram, email: one message for all alerts of each period");
  return withCommonOptions(command)
    .option("--name <name>", "what rules and commands call it")
    .option("--url <url>", "the webhook's address, the SMTP server (smtps://user:password@host) or the ntfy server")
    .option("--secret <key>", "webhook: the signing key, whsec_…")
    .option("--token <token>", "telegram: the bot's token; ntfy: an access token")
    .option("--chat <id>", "telegram: the chat's id or @name")
    .option("--thread <id>", "telegram: a topic of a forum group", wholeNumber)
    .option("--to <address>", "email: the recipient")
    .option("--from <address>", "email: the sender")
    .option("--topic <topic>", "ntfy: the topic")
    .option("--priority <1-5>", "ntfy: how urgent its messages are", wholeNumber)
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
export async function channelFields(options: ChannelOptions): Promise<Record<string, unknown>> {
  const { name, url, secret, token, chat, thread, to, from, topic, priority, digest, maxPerMinute, notices } = options;
  const fields = {
    ...{ name, url, secret, token, to, from, topic, priority, notices, chat_id: chat, thread_id: thread },
    digest_minutes: digest === false ? null : digest,
    max_per_minute: maxPerMinute === 0 ? null : maxPerMinute,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const piped = given.filter(([, value]) => value === "-").map(([field]) => field);
  if (piped.length > 1) throw new Error("Only one value can be read from standard input.");
  return { ...Object.fromEntries(given), ...(piped[0] && { [piped[0]]: (await text(process.stdin)).trim() }) };
}
