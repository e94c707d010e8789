import type { IncomingMessage, ServerResponse } from "node:http";
import { onTestFinished } from "vitest";
import { startServer } from "./web.ts";

export type Script = (request: IncomingMessage, response: ServerResponse) => unknown;

/** A loopback server that answers as `script` says, remembers its requests, and closes when the test ends. */
export async function scriptedServer(script: Script, host = "127.0.0.1") {
  const requests: IncomingMessage[] = [];
  const { server, port, url, stop } = await startServer((request, response) => {
    requests.push(request);
    script(request, response);
  }, host);
  onTestFinished(stop);
  const requestsTo = (path: string) => requests.filter((request) => request.url === path);
  return { server, port, origin: url, requests, requestsTo };
}
