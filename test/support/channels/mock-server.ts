import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { startServer } from "../web.ts";

export interface Received {
  url: URL;
  headers: IncomingHttpHeaders;
  raw: string;
  json: any;
  /** `Date.now()` on arrival. */
  at: number;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

type Handler = (request: Received) => Reply | Promise<Reply>;

/** A JSON server on the loopback interface. `accepted` and `refused` list the requests by how they were answered. */
export async function startMockServer(handle: Handler) {
  const mock = {
    url: "",
    requests: [] as Received[],
    accepted: [] as Received[],
    refused: [] as (Received & { reply: Reply })[],
    /** Answers instead of the service whenever it returns a reply. */
    intercept: (() => undefined) as (request: Received) => Reply | undefined | Promise<Reply | undefined>,
    close: () => server.stop(),
  };
  const server = await startServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => null);
    if (raw === null) return;
    const url = new URL(incoming.url!, mock.url);
    const request = { url, headers: incoming.headers, raw, json: JSON.parse(raw), at: Date.now() };
    mock.requests.push(request);
    const reply = (await mock.intercept(request)) ?? (await handle(request));
    if (reply.status < 300) mock.accepted.push(request);
    else mock.refused.push({ ...request, reply });
    response.writeHead(reply.status, reply.headers);
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  });
  mock.url = server.url;
  return mock;
}

/** A token bucket per key. Gives the seconds to wait, or 0 after taking a token. */
export function createLimiter(burst: number, refillMs: number) {
  const fullAt = new Map<unknown, number>();
  return (key: unknown = null) => {
    const now = Date.now();
    const next = Math.max(fullAt.get(key) ?? 0, now) + refillMs;
    const early = next - now - burst * refillMs;
    if (early > 0) return early / 1000;
    fullAt.set(key, next);
    return 0;
  };
}
