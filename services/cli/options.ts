import { type Command, InvalidArgumentError, Option } from "commander";
import { defaultDataFolder } from "../../infra/local/folders.ts";

export interface DataOptions {
  /** Absent unless the user named a folder. */
  data?: string;
}

export interface CommonOptions extends DataOptions {
  json?: boolean;
}

export function withData(command: Command): Command {
  return command.addOption(
    new Option("--data <dir>", `the data folder of a running \`up\` (default: ${defaultDataFolder()})`),
  );
}

export function withCommonOptions(command: Command): Command {
  return withData(command).option("--json", "print JSON");
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

/** For an option that may be given several times. */
export function repeated<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] = []): Value[] => [...earlier, parse(text)];
}

export function rowCount(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError("Expected at least 1.");
  return Number(text);
}

/** The flag of an option that the user gave and that would have no effect, since only `used` and the common ones have. */
export function unusedOption(command: Command, used: string[]): string | undefined {
  const isUnused = (name: string) =>
    ![...used, "json", "data"].includes(name) && command.getOptionValueSource(name) === "cli";
  return command.options.find((option) => isUnused(option.attributeName()))?.long;
}
