// Runs every service in this process, with a planted bug and no fault but what its provocation brings.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { SERVICE_NAMES } from "../../services/cli/wiring/services.ts";
import { startBenchServers } from "../bench/servers.ts";
import { testServers } from "../support/sandbox.ts";
import { BUGS, type Bug } from "./bugs.ts";
import { checkNamed, violationsIn } from "./checks.ts";
import { startCopyInThisProcess } from "./copy.ts";
import { createTeardown } from "./teardown.ts";
import { prepareTrial } from "./trial.ts";

async function violationsAfter(provoking, { plant, patienceMs }: Partial<Bug>, run) {
  const teardown = createTeardown();
  run.defer(teardown.run);
  try {
    const trial = await prepareTrial({
      seed: run.seed,
      folder: mkdtempSync(join(run.folder, "sabotage-")),
      defer: teardown.defer,
      servers: { addresses: testServers() },
      processes: [SERVICE_NAMES],
      launch: startCopyInThisProcess,
    });
    if (plant) await trial.rig.db.query(plant);
    await trial.tenants.addNewFeeds();
    for (const provoke of provoking) {
      await trial.mustSettle();
      trial.workload.nextRound();
      await provoke(trial);
    }
    return violationsIn(await trial.finish({ patienceMs, checksRebuild: !plant }));
  } finally {
    await teardown.run();
  }
}

const provocationsOf = (bugs: Bug[]) => new Set(bugs.flatMap(({ provoke }) => provoke ?? []));

/** What the bug's own check objects to. */
export const caughtOf = async (bug: Bug, run): Promise<string[]> =>
  (await violationsAfter(provocationsOf([bug]), bug, run))[checkNamed(bug.check)] ?? [];

/** What any check objects to after the bugs' provocations alone, which must be nothing. */
export const falseAlarms = async (bugs: Bug[], run): Promise<string[]> =>
  Object.values(await violationsAfter(provocationsOf(bugs), {}, run)).flat();

/** Plants each bug that matches, and then none. Gives each claim with the runs that did not bear it out. */
export async function runSabotage({ only, times, seed, folder, defer, say }) {
  const chosen = BUGS.filter(({ name, check }) => only.test(`${check} ${name}`));
  if (chosen.length === 0) throw new Error(`No bug has such a name. They are: ${BUGS.map(({ name }) => name)}`);
  defer((await startBenchServers()).stop);
  const results: [string, string[]][] = [];

  // Side by side, since a run mostly waits for polls.
  async function repeat(claim, objectionTo: (run) => Promise<string | false>) {
    const seeds = Array.from({ length: times }, (_, time) => `${seed}.${time + 1}`);
    const outcomes = await Promise.all(
      seeds.map((seed) => objectionTo({ seed, folder, defer }).catch((error) => error.message)),
    );
    const objections = outcomes.flatMap((objection, time) => (objection ? `seed ${seeds[time]}: ${objection}` : []));
    results.push([`${claim}: ${times - objections.length} of ${times}`, objections]);
  }

  for (const bug of chosen) {
    await repeat(`"${checkNamed(bug.check)}" fails when ${bug.name}`, async (run) => {
      const [caught] = await caughtOf(bug, run);
      say(`When ${bug.name}: ${caught ?? "NOT CAUGHT"}`);
      return !caught && "not caught";
    });
  }
  await repeat("No check fails under the same provocations with no bug", async (run) =>
    (await falseAlarms(chosen, run)).join("; "),
  );
  return results;
}
