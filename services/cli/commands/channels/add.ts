import { setTimeout as sleep } from "node:timers/promises";
import { Argument, type Command } from "commander";
import type { SavedChannel } from "../../../api/routes/channels/shapes.ts";
import type { ChannelType } from "../../../domain/channels/channel.ts";
import { CHANNEL_TYPES, driverFor } from "../../../domain/channels/channel.ts";
import { type ApiClient, ApiError, connectApi, type Wire } from "../../api-client.ts";
import { wholeNumber } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { type ChannelOptions, channelFields, withChannelOptions } from "./options.ts";
import { describeTiming } from "./timing.ts";

const EXAMPLES = CHANNEL_TYPES.map((type) => `\n  freshet channels add ${type} ${driverFor(type).example}`);

const WAIT_AT_TERMINAL_SECONDS = 120;
const ASK_AGAIN_MS = 2000;

const codeOf = (error: unknown) => (error instanceof ApiError ? error.problem.code : undefined);

/** A new bot knows no chat until someone writes to it, so this says so and waits for that. */
async function addOnceChatIsKnown(api: ApiClient, body: object, waitSeconds: number): Promise<Wire<SavedChannel>> {
  const deadline = Date.now() + waitSeconds * 1000;
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await api.post("/channels", body);
    } catch (error) {
      if (codeOf(error) !== "no_chat" || Date.now() >= deadline) throw error;
      if (isFirst) console.error(`${plain((error as Error).message)} Waiting…`);
      await sleep(ASK_AGAIN_MS);
    }
  }
}

export function explainFailedTest(error: unknown): never {
  if (codeOf(error) !== "test_failed") throw error;
  throw new Error(`${(error as Error).message}\nTo save it untested, add --no-test.`);
}

export function printSaved(verb: string, channel: Wire<SavedChannel>, tested: boolean): void {
  const { id, name, type, destination, secret } = channel;
  console.log(
    plain(
      `${verb} channel ${id}, "${name}" (${type}, ${destination}).${tested ? " The test message got through." : ""}`,
    ),
  );
  for (const line of Object.values(describeTiming(channel))) if (line) console.log(`${line}.`);
  if (secret) console.log(`Its signing key, which is not shown again: ${secret}`);
}

export function defineAdd(channels: Command): void {
  withChannelOptions(channels.command("add").description("Add a channel, and send it a test message"))
    .addArgument(new Argument("<type>", "the service").choices(CHANNEL_TYPES))
    .argument("[destination]", "the webhook's address, the bot's token, the recipient or the topic")
    .option(
      "--wait <seconds>",
      "telegram: how long to wait for a first message to the bot (at a terminal, 120)",
      wholeNumber,
    )
    .addHelpText("after", `\nExamples:${EXAMPLES.join("")}`)
    .action(async (type: ChannelType, destination: string | undefined, options: ChannelOptions & { wait?: number }) => {
      const { mainField: main, fromPasted } = driverFor(type);
      if ((destination === undefined) === (options[main] === undefined)) {
        throw new Error(`Give one destination, after "${type}" or as --${main}. --help shows examples.`);
      }
      const fields = await channelFields({ [main]: destination, ...options });
      const body = { type, test: options.test, ...(fromPasted?.(fields) ?? fields) };
      const waitSeconds = options.wait ?? (process.stderr.isTTY ? WAIT_AT_TERMINAL_SECONDS : 0);
      const channel = await addOnceChatIsKnown(connectApi(options), body, waitSeconds).catch(explainFailedTest);
      if (options.json) printJson(channel);
      else printSaved("Added", channel, options.test);
    });
}
