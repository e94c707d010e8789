import { SERVICE_NAMES } from "../../services/cli/wiring/services.ts";
import { FAULTS } from "./faults.ts";
import { planRounds } from "./schedule.ts";
import { startServers } from "./servers.ts";
import { startTrial } from "./trial.ts";

/** Plays the rounds until one is not caught up with. If `rebuilds`, the middle one's work is lost with the database. */
export async function playRounds(trial, rounds, { rebuilds, say }) {
  const lostRound = rebuilds ? Math.floor((rounds.length - 1) / 2) : -1;
  function hasCaughtUp(title, { recoverySeconds, arrears, faults }) {
    say(`${title} ${arrears.length > 0 ? "gave up" : "caught up"} after ${recoverySeconds} s: ${faults.join(", ")}`);
    return arrears.length === 0;
  }
  for (const [index, strikes] of rounds.entries()) {
    if (index === lostRound) await trial.backUp();
    if (!hasCaughtUp(`Round ${index + 1} of ${rounds.length}`, await trial.play(strikes))) return;
    if (index === lostRound && !hasCaughtUp("A new database", await trial.playRebuild())) return;
  }
}

/** Two copies of each service on three brokers, under a seeded schedule of faults. Gives the evidence. */
export async function runChaos({ seed, faults, overlap, only = /./, folder, defer, say }: any) {
  const servers = await startServers({ folder, defer, brokers: 3, smallDisks: true });
  const hasDisks = Boolean(servers.disks.postgres && servers.disks.broker);
  if (!hasDisks) say("The full-disk faults are SKIPPED: this user may not mount a tmpfs.");

  const kinds = FAULTS.filter(({ name, needsDisk }) => only.test(name) && (hasDisks || !needsDisk));
  if (kinds.length === 0) throw new Error(`No fault is left to inject. They are: ${FAULTS.map(({ name }) => name)}`);
  const rounds = planRounds(kinds, { seed, faults: faults ?? kinds.length, overlap });
  const processes = SERVICE_NAMES.flatMap((service) => [[service], [service]]);
  const trial = await startTrial({ seed, folder, defer, servers, processes });
  // The rounds that were played are still worth judging.
  await playRounds(trial, rounds, { rebuilds: only.test("rebuild"), say }).catch((error) => {
    say(`The run was cut short: ${error.stack}`);
    trial.mishaps.push(error.message);
  });
  return trial.finish();
}
