import { once } from "node:events";
import { createServer } from "node:http";
import type { Service } from "../../../infra/runtime/service.ts";

const ALIVE = JSON.stringify({ status: "ok" });
const STARTING = JSON.stringify({
  type: "about:blank",
  title: "Service Unavailable",
  status: 503,
  detail: "freshet is starting, or waiting for Kafka or PostgreSQL. Its log says which.",
});

/**
 * Holds the HTTP port until the real server takes it, so that a liveness probe does not end a process that is only
 * waiting. A port that cannot be had is left for that server to report.
 */
export async function startEarlyProbes(host: string, port: number | undefined): Promise<Service> {
  const server = createServer(({ url = "" }, response) => {
    response.setHeader("connection", "close");
    if (url.split("?")[0] === "/healthz") response.writeHead(200, { "content-type": "application/json" }).end(ALIVE);
    else response.writeHead(503, { "content-type": "application/problem+json", "retry-after": "1" }).end(STARTING);
  });
  // Nobody can know a port that the system is yet to pick.
  if (port) await once(server.listen(port, host), "listening").catch(() => undefined);
  return { stop: async () => void server.close() };
}
