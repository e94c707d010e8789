import { Argument, type Command } from "commander";
import { groupLag } from "../../../../infra/kafka/lag.ts";
import { registerBuiltInIds } from "../../../../infra/kafka/registry.ts";
import { requirements } from "../../../../infra/kafka/requirements.ts";
import { readSettings } from "../../../../infra/runtime/settings/index.ts";
import { READERS, type Reader, STAGES } from "../../../../schemas/stages.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { findEnvironment } from "../../target.ts";
import { withBus } from "../../wiring/bus.ts";
import { withContext } from "../../wiring/context.ts";
import { printNeeds, printScript } from "./needs.ts";
import { refill } from "./refill.ts";
import { repartition } from "./repartition.ts";

/** Printing connects to nothing, so it works before there is anything to connect to. */
function environmentOf(options: CommonOptions) {
  try {
    return findEnvironment(options);
  } catch (error) {
    if (options.data) throw error;
    return process.env;
  }
}

function check(options: CommonOptions): Promise<void> {
  return withBus(options, async (bus) => {
    const findings = (await bus.admin.checkTopics()).map((finding) => ({
      ...finding,
      topic: bus.topicName(finding.topic),
    }));
    if (findings.some(({ severity }) => severity === "error")) process.exitCode = 1;
    if (options.json) return printJson(findings);
    for (const { severity, topic, message } of findings) console.log(`${severity}: ${topic}: ${message}.`);
    if (findings.length === 0) console.log("Every topic is as it should be.");
  });
}

function reset(stage: Reader, options: CommonOptions & { all?: boolean }): Promise<void> {
  const { topic } = STAGES[stage];
  return withBus(options, async (bus) => {
    const before = await bus.admin.committedOffsets(topic, stage);
    const offsets = options.all
      ? new Map((await bus.admin.ranges(topic)).map(({ partition, from }) => [partition, from]))
      : (await groupLag(bus, topic, stage)).outside;
    if (offsets.size > 0) {
      if ((await bus.admin.members(stage)) > 0) throw new Error(`Stop every ${stage} first: its group has members.`);
      await bus.admin.commitOffsets(topic, stage, offsets);
    }
    const moves = [...offsets].map(([partition, to]) => ({ partition, from: before.get(partition) ?? null, to }));
    if (options.json) return printJson(moves);
    printTable(
      moves,
      { partition: (move) => move.partition, "offset was": (move) => move.from, "is now": (move) => move.to },
      `Every offset of ${bus.groupName(stage)} is inside the log, so nothing was changed.`,
    );
  });
}

export function define(command: Command): void {
  const subcommand = (name: string, description: string, isDefault = false) =>
    withCommonOptions(command.command(name, { isDefault }).description(description));

  subcommand("show", "Print the topics, configs, groups, ACLs and subjects that freshet needs (the default)", true)
    .option("--script", "print them as commands for Kafka's own tools")
    .action((options: CommonOptions & { script?: boolean }) => {
      const print = options.script ? printScript : options.json ? printJson : printNeeds;
      print(requirements(readSettings(environmentOf(options))));
    });

  subcommand("create", "Create the topics that are missing").action((options: CommonOptions) =>
    withBus(options, async (bus) => {
      const created = (await bus.admin.createMissingTopics()).map(bus.topicName);
      if (options.json) printJson({ created });
      else console.log(created.length > 0 ? `Created ${created.join(", ")}.` : "Every topic exists.");
    }),
  );

  subcommand("check", "Compare the topics with what freshet needs; exit 1 if one is missing or unsafe").action(check);

  subcommand("update", "Give the topics the configs that the settings call for, retention included").action(
    async (options: CommonOptions) => {
      const refused = await withBus(options, (bus) => bus.admin.updateTopics());
      if (options.json) return printJson({ updated: true, refused });
      for (const { topic, config, reason } of refused) console.log(`${topic} keeps its own ${config}: ${reason}`);
      console.log(`Updated the topics' ${refused.length > 0 ? "other " : ""}configs.`);
    },
  );

  subcommand("refill", "Publish every source and item again, to topics that are new or were lost").action(
    async (options: CommonOptions) => {
      const queued = await withContext(options, refill);
      if (options.json) printJson(queued);
      else
        console.log(
          `The sink is publishing ${queued.sources} sources and ${queued.items} items again, and every feed will be compared afresh.`,
        );
    },
  );

  subcommand("repartition", "After partitions are added, leave each item in just one, where erasure can reach it")
    .option("--wait <seconds>", "how long other consumer groups get to catch up", wholeNumber, 60)
    .option("--force", "do not wait for them")
    .action(async (options: CommonOptions & { wait: number; force?: boolean }) => {
      const moved = await withContext(options, (context) => repartition(context, options));
      if (options.json) printJson(moved);
      else if (moved.topics.length === 0) console.log("Every record is in the right partition.");
      else
        console.log(
          `Published ${moved.sources} sources and ${moved.items} items again, and deleted the old records of ${moved.topics.join(", ")}.`,
        );
    });

  subcommand("register", "Give an outside schema registry the built-in one's schemas, under the same ids").action(
    async (options: CommonOptions) => {
      await registerBuiltInIds(readSettings(environmentOf(options)));
      if (options.json) printJson({ registered: true });
      else console.log("The registry has every schema under its built-in id.");
    },
  );

  subcommand("reset", "Move a stopped stage's offsets that are outside the log to the oldest record that is left")
    .addArgument(new Argument("<stage>", "whose offsets").choices(READERS))
    .option("--all", "move every partition's offset, to read the whole topic again")
    .action(reset);
}
