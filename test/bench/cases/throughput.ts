import assert from "node:assert/strict";
import { readFeed } from "../../../services/domain/feed/index.ts";
import { measure } from "../process-usage.ts";
import { loadDocuments } from "../throughput/documents.ts";
import { startFreshet } from "../throughput/freshet.ts";
import { startMiniflux } from "../throughput/miniflux.ts";
import { timeRound } from "../throughput/time-round.ts";
import { startWeb } from "../throughput/web.ts";

export const about = "2,000 sources end to end, beside Miniflux if its binary is given";

const SWEEPS = [
  { work: "first fetch", newEntries: 0, unit: "items" },
  { work: "each gains one item", newEntries: 1, unit: "feeds" },
  { work: "the same, Miniflux ignoring edits", newEntries: 2, unit: "feeds", ignoresEdits: true },
  // One such sweep is too short to time.
  { work: "none has changed", newEntries: 2, unit: "feeds", rounds: 10 },
];

/** Miniflux refuses a few of the real feeds. */
const LEAST_SHARE_STORED = { freshet: 1, Miniflux: 0.95 };

/** How many items the sources list, when each has gained this many. */
function itemCounter(sources, folder) {
  const counts = loadDocuments(folder).map(
    (bytes) =>
      readFeed({ bytes, url: "http://127.0.0.1/", contentType: "application/xml" }, { sourceId: 1 }).entries.length,
  );
  const atFirst = Array.from({ length: sources }, (_, n) => counts[n % counts.length]).reduce((a, b) => a + b);
  return (newEntries) => atFirst + newEntries * sources;
}

async function sweepAll(system, web, serverPids, itemsWith) {
  const pids = { itself: system.pid, ...serverPids };
  const results: any[] = [];
  let listed = 0;
  try {
    for (const { work, newEntries, unit, ignoresEdits, rounds = 1 } of SWEEPS) {
      await web.publish(newEntries);
      if (ignoresEdits) await system.ignoreEdits?.();
      const before = { items: await system.items(), answers: await web.answers() };
      let [seconds, putOff] = [0, 0];
      const { usage } = await measure({ ...pids, web: web.pid }, async () => {
        for (let round = 0; round < rounds; round++) {
          await web.publish(newEntries);
          const timed = await timeRound(system, pids);
          seconds += timed.seconds;
          putOff += timed.putOff;
        }
      });
      const [added, due] = [(await system.items()) - before.items, itemsWith(newEntries) - listed];
      listed += due;
      const polls = rounds * web.urls.length;
      const where = `${system.name}, ${work}`;
      assert.equal((await web.answers()) - before.answers, polls, `${where}: requests`);
      assert(added >= due * LEAST_SHARE_STORED[system.name] && added <= due, `${where}: ${added} items of ${due}`);
      const rate = (unit === "items" ? added : polls) / seconds;
      results.push({ work, unit, system: system.name, seconds, putOff, usage, added, rate });
    }
  } finally {
    await system.stop();
  }
  return results;
}

export async function run({ feeds, scale, miniflux, servers }) {
  const web = await startWeb(Math.round(2000 * scale), feeds);
  const itemsWith = itemCounter(web.urls.length, feeds);
  try {
    const ours = await sweepAll(await startFreshet(web.urls), web, servers.pids, itemsWith);
    const theirs = miniflux
      ? await sweepAll(await startMiniflux(web.urls, miniflux), web, { postgres: servers.pids.postgres }, itemsWith)
      : [];
    return [...ours, ...theirs].map(({ work, unit, system, seconds, putOff, usage, added, rate }, index) => ({
      work,
      system,
      "new items": added,
      seconds: seconds.toFixed(2),
      "of them put off": putOff.toFixed(2),
      rate: `${Math.round(rate)} ${unit}/s`,
      ratio: theirs[index] && `${(rate / theirs[index].rate).toFixed(1)}x`,
      ...Object.fromEntries(
        usage.map(({ name, cpu, megabytes }) => [name, `${cpu.toFixed(1)} s, ${Math.round(megabytes)} MB`]),
      ),
    }));
  } finally {
    web.stop();
  }
}
