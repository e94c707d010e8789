import { SERVICE_NAMES } from "../../services/cli/wiring/services.ts";
import { FAULTS } from "./faults.ts";
import { planRounds } from "./schedule.ts";
import { startTrial } from "./trial.ts";

/** Two copies of each service on three brokers, under a seeded schedule of faults. Gives the evidence. */
export async function runChaos({ seed, faults, overlap, only = /./, sabotage, folder, defer, say }: any) {
  const processes = SERVICE_NAMES.flatMap((service) => [[service], [service]]);
  const trial = await startTrial({ seed, sabotage, folder, defer, processes, brokers: 3, smallDisks: true });
  const hasDisks = Boolean(trial.rig.disks.postgres && trial.rig.disks.broker);
  if (!hasDisks) say("The full-disk faults are SKIPPED: this user may not mount a tmpfs.");

  const kinds = FAULTS.filter(({ name, needsDisk }) => only.test(name) && (hasDisks || !needsDisk));
  if (kinds.length === 0) throw new Error(`No fault is left to inject. They are: ${FAULTS.map(({ name }) => name)}`);
  const rounds = planRounds(kinds, { seed, faults: faults ?? kinds.length, overlap });
  for (const [index, strikes] of rounds.entries()) {
    const { recoverySeconds, arrears, faults: names } = await trial.play(strikes);
    const outcome = arrears.length > 0 ? "gave up" : "caught up";
    say(`Round ${index + 1} of ${rounds.length} ${outcome} after ${recoverySeconds} s: ${names.join(", ")}`);
    if (arrears.length > 0) break;
  }
  return trial.finish();
}
