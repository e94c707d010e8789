import { fork } from "node:child_process";
import { once } from "node:events";

export async function startWeb(sources: number, folder?: string, program = "web-process.ts") {
  const child = fork(new URL(program, import.meta.url), [String(sources), ...(folder ? [folder] : [])]);
  const [urls] = await once(child, "message");
  async function ask(message) {
    child.send(message);
    return (await once(child, "message"))[0];
  }
  return {
    urls,
    pid: child.pid,
    /** From now on, each feed has this many entries more than its document. */
    publish: (newEntries: number) => ask(newEntries),
    /** How many requests it has answered. */
    answers: () => ask("count"),
    stop: () => child.kill(),
  };
}
