import { pause } from "../../infra/runtime/patience.ts";
import { arrears, busyQueues, gatherEvidence, keptOnlyInTables } from "./evidence.ts";
import { reviveServers, strike } from "./faults.ts";
import { createRandom } from "./random.ts";
import { backUp, differencesFromTopics, loseDatabase, rebuildOnBackup } from "./rebuild.ts";
import { startRig } from "./rig.ts";
import { stormSeconds } from "./schedule.ts";
import { compareSearches } from "./searches.ts";
import { setUpTenants } from "./tenants.ts";
import { createWorkload, TENANTS } from "./workload.ts";

const GIVE_UP_MS = 150_000;
const LOOK_MS = 250;
const STEPS_WHILE_STOPPED = 5;

/** Waits until nothing is left, and returns what is left if that takes too long. */
async function waitOut(left: () => Promise<string[]>, patienceMs = GIVE_UP_MS): Promise<string[]> {
  const deadline = performance.now() + patienceMs;
  for (; ; await pause(LOOK_MS)) {
    const remaining = await left().catch((error) => [error.message]);
    if (remaining.length === 0 || performance.now() > deadline) return remaining;
  }
}

/** The workload on a rig, with no feed added yet. */
export async function prepareTrial({ seed, ...layout }: any) {
  const workload = createWorkload(seed);
  const rig = await startRig({ ...layout, workload });
  const tenants = await setUpTenants(rig, workload);
  const rounds: any[] = [];
  const reads: any[] = [];
  const lookUps: any[] = [];
  /** What the run itself failed to do. */
  const mishaps: string[] = [];
  /** What went with a database, for good. */
  const lost = { deadLetters: [] as any[], replays: [] as any[] };

  const keepIn = (list) => (answer) => answer && list.push(answer);
  const readSnapshot = (feed, tenant = feed.tenant) => tenants.readSnapshot(feed, tenant).then(keepIn(reads));

  async function keepReading(signal: AbortSignal) {
    const random = createRandom(`reads ${seed} ${rounds.length}`);
    const feeds = workload.feeds.filter((feed) => feed.complete);
    for (; !signal.aborted; await pause(LOOK_MS, signal)) {
      const feed = random.pick(feeds);
      void readSnapshot(feed, random.chance(0.8) ? feed.tenant : random.pick(TENANTS));
      if (random.chance(0.5)) void tenants.lookUp(random.pick(workload.lasting())).then(keepIn(lookUps));
    }
  }

  async function changeFeeds(seconds: number) {
    for (let second = 0; second < seconds; second++) {
      workload.step();
      await pause(1000);
    }
  }

  async function catchUp(faults: any[] = []) {
    const began = performance.now();
    const left = await waitOut(() => arrears(rig, workload));
    rounds.push({
      faults: faults.map(({ name }) => name),
      hidesOutcomes: faults.some(({ hidesOutcomes }) => hidesOutcomes),
      recoverySeconds: Math.round((performance.now() - began) / 100) / 10,
      arrears: left,
    });
    return rounds.at(-1);
  }

  /** Waits until freshet has nothing to do, whatever it has lost on the way, and gives what it is still busy with. */
  const settle = (patienceMs?: number) => waitOut(() => busyQueues(rig), patienceMs);

  async function mustSettle() {
    const busy = await settle();
    if (busy.length > 0) throw new Error(`freshet stayed busy with ${busy.join(", ")}`);
  }

  async function beginRound() {
    workload.beginRound();
    await tenants.addNewFeeds();
  }

  return {
    rig,
    workload,
    tenants,
    mishaps,
    readSnapshot,
    beginRound,
    catchUp,
    mustSettle,
    /** Changes the feeds amid the faults, and then times how long freshet takes to catch up with them and with fresh news. */
    async play(strikes) {
      await beginRound();
      const over = new AbortController();
      void keepReading(over.signal);
      const inject = (each) => {
        const random = createRandom(`${each.fault.name} ${seed} ${rounds.length}`);
        const note = (error) => mishaps.push(`round ${rounds.length}, ${each.fault.name}: ${error.message}`);
        return strike(each, { rig, tenants, workload, random }).catch(note);
      };
      try {
        await Promise.all([changeFeeds(stormSeconds(strikes)), ...strikes.map(inject)]);
        await reviveServers(rig);
        workload.probe();
        return await catchUp(strikes.map(({ fault }) => fault));
      } finally {
        over.abort();
      }
    },
    // With work under way at the backup or at the loss, messages could rightly be repeated or missing.
    backUp: () => mustSettle().then(() => backUp(rig)),
    /** Loses the database, changes the feeds while freshet is stopped, and rebuilds on the backup. */
    async playRebuild() {
      await beginRound();
      await mustSettle();
      const { deadLetters, replays } = await rig.insist(() => keptOnlyInTables(rig));
      lost.deadLetters.push(...deadLetters);
      lost.replays.push(...replays);
      await loseDatabase(rig);
      for (let step = 0; step < STEPS_WHILE_STOPPED; step++) workload.step();
      await rebuildOnBackup(rig);
      workload.probe();
      return catchUp([{ name: "rebuild" }]);
    },
    /** Lets every queue drain, and gives all that the checks look at. */
    async finish({ patienceMs = GIVE_UP_MS, checksRebuild = true } = {}) {
      const busy = await settle(patienceMs);
      for (const feed of workload.feeds.filter(({ complete }) => complete))
        for (const tenant of TENANTS) await readSnapshot(feed, tenant);
      const expected = {
        rows: workload.rows(),
        articles: workload.articles(),
        alerts: workload.alerts,
        messages: workload.messages(),
        owners: Object.fromEntries(workload.feeds.map((feed) => [feed.sourceId, feed.tenant])),
      };
      const { received } = rig.recorder;
      const observed = { rounds, reads, lookUps, received, mishaps, crashes: rig.crashes, busyQueues: busy };
      const gathered = await rig.insist(() => gatherEvidence(rig));
      const kept = await rig.insist(() => keptOnlyInTables(rig));
      return {
        expected,
        ...observed,
        ...gathered,
        deadLetters: [...lost.deadLetters, ...kept.deadLetters],
        replays: [...lost.replays, ...kept.replays],
        searches: await rig.insist(() => compareSearches(rig, tenants)),
        differences: checksRebuild ? await differencesFromTopics(rig) : [],
      };
    },
  };
}

/** The workload running on a rig. Round 0 is the first feeds' backlog. */
export async function startTrial(options) {
  const trial = await prepareTrial(options);
  await trial.tenants.addNewFeeds();
  await trial.catchUp();
  return trial;
}
