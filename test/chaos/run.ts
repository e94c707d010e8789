import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { runChaos } from "./chaos.ts";
import { CHECKS, violationsIn } from "./checks.ts";
import { runNeighbours } from "./neighbours.ts";
import { runSabotage } from "./sabotage.ts";
import { median, runSoak } from "./soak.ts";
import { createTeardown } from "./teardown.ts";

const LIMIT_SECONDS = 30;
const SHOWN = 5;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

const options = new Command("npm run chaos --")
  .option("--seed <text>", "decides the workload and the faults", "1")
  .option("--faults <count>", "how many to inject (default: one of each kind)", count)
  .option("--overlap <count>", "the most faults in one round", count, 15)
  .option("--only <pattern>", "only the faults whose names match", (pattern) => new RegExp(pattern))
  .option("--sabotage [pattern]", "inject nothing, and plant each bug whose name matches, to see its check fail")
  .option("--times <count>", "with how many seeds to plant each bug, all at once", count, 1)
  .option("--soak <minutes>", "inject nothing, and watch memory for this long", count)
  .option("--neighbours [pattern]", "inject nothing, and time an alert beside each bad neighbour whose name matches")
  .option("--keep", "keep the logs of a run that passes")
  .parse()
  .opts();

const say = (line: string) => console.log(`${new Date().toISOString().slice(11, 19)} ${line}`);

function summarise({ rounds, rows, revisions, alerts, received, events, poisons, reads }) {
  const played = rounds.slice(1).filter(({ faults }) => !faults.includes("rebuild"));
  const seconds = played.map((round) => round.recoverySeconds);
  const taken = received.filter((attempt) => attempt.taken);
  const messages = new Set(taken.map(({ message }) => message)).size;
  console.log(`
Seed ${options.seed}: ${played.flatMap((round) => round.faults).length} faults in ${played.length} rounds.
Caught up after ${median(seconds)} s at the median, and ${Math.max(...seconds)} s at the worst.
${rows.length} items, ${revisions.length} changes in ${events.length} events, ${poisons.length} poison records, ${reads.length} snapshot reads.
${alerts.length} alerts, ${messages} messages, ${taken.length - messages} repeats.
`);
}

const folder = mkdtempSync(join(tmpdir(), "freshet-chaos-"));
let teardown = createTeardown();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => teardown.run().then(() => process.exit(130)));
let passed = true;
// Ending here would leave the servers and services running, and the rounds so far unjudged.
process.on("uncaughtException", (error) => {
  console.error("FAILED  The run itself has a fault:", error);
  passed = false;
});
say(`Starting. The services' logs are in ${folder}`);

/** Runs one part, undoes what it started, and prints its results. */
async function report(part: (given: any) => Promise<[string, string[]][]>, pattern = options.only) {
  teardown = createTeardown();
  const only = pattern === true ? undefined : pattern;
  const results = await part({ ...options, only: new RegExp(only ?? ""), folder, defer: teardown.defer, say })
    .catch((error) => [["The run came to its end", [error.stack]]])
    .finally(teardown.run);
  for (const [name, violations] of results) {
    console.log(violations.length === 0 ? `ok      ${name}` : `FAILED  ${name} (${violations.length})`);
    for (const violation of violations.slice(0, SHOWN)) console.log(`          ${violation}`);
    passed &&= violations.length === 0;
  }
}

async function judgeWorkload(given): Promise<[string, string[]][]> {
  const evidence: any = await (options.soak ? runSoak({ ...given, minutes: options.soak }) : runChaos(given));
  summarise(evidence);
  const found = violationsIn({ ...evidence, limitSeconds: LIMIT_SECONDS });
  const results = Object.keys(CHECKS).map((name): [string, string[]] => [name, found[name] ?? []]);
  return options.soak ? [...results, ["Memory stays flat", evidence.growth]] : results;
}

if (options.sabotage) await report(runSabotage, options.sabotage);
else if (options.neighbours) await report(runNeighbours, options.neighbours);
else {
  await report(judgeWorkload);
  if (!options.soak && !options.only && !options.faults) await report(runNeighbours);
}
if (passed && !options.keep) rmSync(folder, { recursive: true });
process.exit(passed ? 0 : 1);
