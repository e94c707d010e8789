import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Misconfigured } from "../runtime/errors.ts";
import { readIfPresent, readJson, writePrivateJson } from "./files.ts";
import { endProcess, isAlive, markOf, type ProcessMark, type StopPlan, signalProcess } from "./processes.ts";
import { lastLines } from "./run.ts";

/** Recovery after a crash reads the log, which takes a while when there is a lot of it. */
const READY_WITHIN_MS = 10 * 60_000;

export interface ServerPlan {
  name: string;
  folder: string;
  /** Spawn detached, so that Ctrl-C reaches only freshet, which drains before it stops its servers. */
  spawn(output: number): ChildProcess;
  isReady(): Promise<boolean>;
  stopPlan: StopPlan;
}

interface ProcessRecord extends ProcessMark {
  folderId: string;
  stopPlan: StopPlan;
}

const recordFile = (folder: string) => join(folder, "process.json");

function folderId(folder: string): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev}:${ino}`;
}

/** Stops the server that a killed freshet left running in this folder. Says whether there was one. */
export async function endOrphan(folder: string): Promise<boolean> {
  const record = readJson<ProcessRecord>(recordFile(folder));
  // A copy of a folder holds the record of a server that is still the original's.
  if (!record || record.folderId !== folderId(folder) || !isAlive(record)) return false;
  await endProcess(record, record.stopPlan);
  return true;
}

/** A server process that can be stopped or killed, and started again on the same ports and data. */
export class LocalServer {
  readonly name: string;
  /** Called when a server that was ready ends without `stop` or `kill`. */
  onCrash: (reason: string) => void = () => {};
  readonly #plan: ServerPlan;
  readonly #outputFile: string;
  #process: ProcessMark | undefined;

  constructor(plan: ServerPlan) {
    this.name = plan.name;
    this.#plan = plan;
    this.#outputFile = join(plan.folder, "output.log");
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** Resolves once the server takes requests. */
  async start(): Promise<void> {
    if (this.#process && isAlive(this.#process)) return;
    const child = this.#spawn();
    let ready = false;
    let ended: string | undefined;
    child.once("error", (error) => {
      ended = error.message;
    });
    const mark = child.pid === undefined ? undefined : markOf(child.pid);
    this.#process = mark;
    const abandon = () => mark && signalProcess(mark, this.#plan.stopPlan[0]?.[0] ?? "SIGKILL");
    process.once("exit", abandon);
    child.once("exit", (code, signal) => {
      process.off("exit", abandon);
      ended = signal ?? `exit ${code}`;
      if (ready && this.#process === mark) this.onCrash(ended);
    });
    if (mark) this.#record(mark);

    const deadline = performance.now() + READY_WITHIN_MS;
    try {
      while (!ended && performance.now() < deadline) {
        ready = (await this.#plan.isReady()) && !ended;
        if (ready) return;
        await sleep(50);
      }
    } finally {
      if (!ready) await this.stop();
    }
    const said = lastLines(readIfPresent(this.#outputFile) ?? "");
    throw new Misconfigured(
      `${this.name} did not start (${ended ?? "timed out"}). Its logs are in ${this.#plan.folder}\n${said}`,
    );
  }

  stop(): Promise<void> {
    return this.#end(this.#plan.stopPlan);
  }

  /** As `kill -9` does. */
  kill(): Promise<void> {
    return this.#end([]);
  }

  #spawn(): ChildProcess {
    if (existsSync(this.#outputFile)) renameSync(this.#outputFile, `${this.#outputFile}.1`);
    const output = openSync(this.#outputFile, "a", 0o600);
    try {
      return this.#plan.spawn(output);
    } finally {
      closeSync(output);
    }
  }

  #record(mark: ProcessMark): void {
    const { folder, stopPlan } = this.#plan;
    writePrivateJson(recordFile(folder), { ...mark, folderId: folderId(folder), stopPlan } satisfies ProcessRecord);
  }

  async #end(plan: StopPlan): Promise<void> {
    const mark = this.#process;
    if (!mark) return;
    this.#process = undefined;
    await endProcess(mark, plan);
    rmSync(recordFile(this.#plan.folder), { force: true });
  }
}
