// One version of freshet as its user has it: the command, the API and the library that its package.json names.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { apiAt, until } from "../support/pipeline.ts";
import { machineEnv } from "../support/up.ts";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Paths are relative to /api/v1. All but `ask` give the body, and throw unless the answer is a success. */
function clientOf(url, key) {
  const request = apiAt(url, key);
  const ask = (path) => request("GET", `/api/v1${path}`);
  const call = (method) => async (path, body?) => {
    const answer = await request(method, `/api/v1${path}`, body);
    if (answer.status < 300) return answer.body;
    throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
  };
  const get = call("GET");
  const list = async (path) => (await get(`${path}${path.includes("?") ? "&" : "?"}limit=1000`)).data;
  return { request, ask, get, list, post: call("POST"), patch: call("PATCH"), delete: call("DELETE") };
}

/** Runs `freshet up` of the package in `root` on the folder `data`, and resolves once items can flow. */
export async function startFreshet(root, data, settings) {
  const manifest = readJson(root, "package.json");

  function launch(...args) {
    const command = [join(root, manifest.bin.freshet), ...args, "--data", data];
    let child;
    const exited = new Promise<any>((resolve) => {
      child = execFile(process.execPath, command, { env: { ...machineEnv(), ...settings } }, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });
    return { child, exited };
  }
  const cli = (...args) => launch(...args).exited;
  async function json(...args) {
    const { stdout, stderr } = await cli(...args, "--json");
    if (!stdout) throw new Error(`freshet ${args.join(" ")} printed nothing: ${stderr}`);
    return JSON.parse(stdout);
  }

  const up = launch("up", "--port", "0");
  function stop() {
    up.child.kill("SIGTERM");
    return up.exited;
  }
  async function readyInstance() {
    if (up.child.exitCode !== null || up.child.signalCode) throw new Error("It ended.");
    const running = existsSync(join(data, "running.json")) && readJson(data, "running.json");
    return running && (await fetch(`${running.httpUrl}/readyz`)).ok && running;
  }

  try {
    const { httpUrl, apiKey } = await until(readyInstance, { timeoutMs: 240_000 });
    const library = await import(pathToFileURL(join(root, manifest.exports["."])).href);
    const status = await json("status");
    return { apiKey, library, status, cli, json, stop, as: (key = apiKey) => clientOf(httpUrl, key) };
  } catch (cause) {
    const { stdout, stderr } = await stop();
    throw new Error(`freshet up of ${root} did not become ready:\n${stdout}${stderr}`, { cause });
  }
}
