import { Command } from "commander";
import { expect, test } from "vitest";
import { COMMANDS } from "../../../services/cli/commands/index.ts";

const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];
const ancestry = (command) => (command ? [...ancestry(command.parent), command] : []);
const nameOf = (command) =>
  ancestry(command)
    .map((each) => each.name())
    .join(" ");

const commands: any[] = [];
for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
  const command = new Command(name).description(summary);
  (await load()).define(command);
  commands.push(...withSubcommands(command));
}

test("the help describes every command, argument and option", () => {
  const isUndescribed = (command) =>
    !command.description() || [...command.registeredArguments, ...command.options].some((part) => !part.description);
  expect(commands.filter(isUndescribed).map(nameOf)).toEqual([]);
});

test("every command takes --json, except those that run services or print a document's own bytes", () => {
  const takesJson = (command) => ancestry(command).some(({ options }) => options.some(({ long }) => long === "--json"));
  const without = commands.filter((command) => command.commands.length === 0 && !takesJson(command));
  expect(without.map(nameOf).sort()).toEqual(["items snapshot", "serve", "up"]);
});
