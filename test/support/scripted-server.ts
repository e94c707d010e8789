import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Script = (request: IncomingMessage, response: ServerResponse) => unknown;

/** A loopback server that answers as `script` says, remembers its requests, and closes when the test ends. */
export async function scriptedServer(script: Script, host = "127.0.0.1") {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    script(request, response);
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  const requestsTo = (path: string) => requests.filter((request) => request.url === path);
  return { server, port, origin: `http://${host}:${port}`, requests, requestsTo };
}
