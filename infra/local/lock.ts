import { randomInt, randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathsIn, readJson, writePrivateJson } from "./files.ts";
import { isAlive, markOf, type ProcessMark } from "./processes.ts";

const ATTEMPTS = 4;

/**
 * Takes a folder for this process, until it lets go or ends in any way. Each contender posts a claim and then looks
 * for others, so two can never both win; when both see the other they step back and try again.
 */
export async function tryLock(folder: string): Promise<{ release(): void } | { heldBy: number }> {
  const claims = join(folder, "lock");
  mkdirSync(claims, { recursive: true, mode: 0o700 });
  const ours = join(claims, `${randomUUID()}.json`);
  const release = () => rmSync(ours, { force: true });
  for (let attempt = 1; ; attempt++) {
    writePrivateJson(ours, markOf(process.pid));
    const rival = liveRival(claims, ours);
    if (!rival) return { release };
    release();
    if (attempt === ATTEMPTS) return { heldBy: rival.pid };
    await sleep(randomInt(10, 100));
  }
}

function liveRival(claims: string, ours: string): ProcessMark | undefined {
  for (const claim of pathsIn(claims).filter((path) => path !== ours && path.endsWith(".json"))) {
    const mark = readJson<ProcessMark>(claim);
    if (mark && isAlive(mark)) return mark;
    // A claim that has gone may be posted again at any moment, so only a dead one is cleared.
    if (mark) rmSync(claim, { force: true });
  }
  return undefined;
}
