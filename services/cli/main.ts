#!/bin/sh
// 2> /dev/null; MALLOC_MMAP_THRESHOLD_=131072 exec node "$0" "$@"
// The shell runs that line, and Node skips it. Without the variable, glibc keeps the large buffers of a busy spell for good.
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { messageOf } from "../../infra/runtime/errors.ts";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { COMMANDS } from "./commands/index.ts";
import { plainLines } from "./plain.ts";
import { endWithReader } from "./stdout.ts";

/** With nothing left that could settle a promise, Node would end the process without a word. */
function reportStranded(): never {
  console.error("freshet: Stopped, because it was waiting for something that can no longer happen. This is a bug.");
  process.exit(1);
}

endWithReader();
process.on("beforeExit", reportStranded);

const { version, description } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
const program = new Command("freshet").description(description).version(version);
const words = process.argv.slice(2);
const chosen = words[0] === "help" ? words[1] : words[0];

for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
  const command = program.command(name).summary(summary).description(summary);
  if (name === chosen) (await load()).define(command);
}

try {
  await program.parseAsync();
  process.off("beforeExit", reportStranded);
} catch (error) {
  const isBug =
    error instanceof TypeError || error instanceof ReferenceError || process.env.FRESHET_LOG_LEVEL === "debug";
  console.error(isBug ? error : `freshet: ${plainLines(messageOf(error))}`);
  process.exit(1);
}
