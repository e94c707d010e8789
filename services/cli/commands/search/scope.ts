import { type Command, InvalidArgumentError } from "commander";
import { KINDS, type Kind } from "../../../../schemas/item.ts";
import { repeated, wholeNumber } from "../../options.ts";

export interface ScopeOptions {
  source?: number[];
  tag?: string[];
  kind?: Kind[];
}

function kindOf(text: string): Kind {
  const kind = KINDS.find((known) => known === text.toLowerCase());
  if (!kind) throw new InvalidArgumentError(`Expected one of ${KINDS.join(", ")}.`);
  return kind;
}

export function withScope(command: Command): Command {
  return command
    .option("--source <id>", "only this source (repeatable)", repeated(wholeNumber))
    .option("--tag <tag>", "only sources with this tag, and any given by --source (repeatable)", repeated(String))
    .option("--kind <kind>", `only ${KINDS.join(", ")} (repeatable)`, repeated(kindOf));
}
