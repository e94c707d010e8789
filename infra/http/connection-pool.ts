import { type buildConnector, Client, type Dispatcher } from "undici";

export interface Wanted {
  /** A connection that has served no request. */
  fresh: boolean;
  offersHttp2: boolean;
}

/** A connection that is lent for one request. */
export interface Connection {
  dispatcher: Dispatcher;
  /** Whether it has served an earlier request, so that the server may be closing it just now. */
  isReused: boolean;
  speaksHttp2(): boolean;
  giveBack(isSound: boolean): void;
}

export interface ConnectionPool {
  borrow(origin: string, wanted: Wanted): Connection;
  close(): Promise<void>;
}

export type Connectors = Record<"http1" | "http2", buildConnector.connector>;

const MOST_IDLE = 2048;
/** As long as undici keeps an idle HTTP/1.1 connection. It would keep an HTTP/2 one for ever. */
const IDLE_HTTP2_MS = 4000;

/**
 * Keeps connections alive, with one bound on the idle ones of all origins. undici's Agent has no such bound, and the
 * pool that it builds for each origin costs a fetcher, which seldom asks one twice, more than the request does.
 */
export function createConnectionPool(options: Client.Options, connectors: Connectors): ConnectionPool {
  const busy = new Set<Client>();
  const idle = new Map<string, Client[]>();
  const onHttp2 = new WeakSet<Client>();
  const expiries = new WeakMap<Client, NodeJS.Timeout>();
  let idleCount = 0;

  function takeIdle(key: string, wanted?: Client): Client | undefined {
    const clients = idle.get(key) ?? [];
    const index = wanted ? clients.indexOf(wanted) : clients.length - 1;
    if (index < 0) return undefined;
    idleCount--;
    if (clients.length === 1) idle.delete(key);
    clearTimeout(expiries.get(clients[index] as Client));
    return clients.splice(index, 1)[0];
  }

  function keep(key: string, client: Client): void {
    const clients = idle.get(key);
    if (clients) clients.push(client);
    else idle.set(key, [client]);
    idleCount++;
    if (!onHttp2.has(client)) return;
    expiries.set(client, setTimeout(() => takeIdle(key, client)?.destroy(() => undefined), IDLE_HTTP2_MS).unref());
  }

  function open(key: string, origin: string, connector: buildConnector.connector): Client {
    const connect: buildConnector.connector = (target, callback) =>
      connector(target, (...outcome) => {
        const [, socket] = outcome;
        if (socket && "alpnProtocol" in socket && socket.alpnProtocol === "h2") onHttp2.add(client);
        callback(...outcome);
      });
    const client: Client = new Client(origin, { ...options, connect, pingInterval: 0 });
    return client.on("disconnect", () => takeIdle(key, client));
  }

  return {
    borrow(origin, { fresh, offersHttp2 }) {
      const protocol = offersHttp2 && origin.startsWith("https:") ? "http2" : "http1";
      const key = `${protocol} ${origin}`;
      const kept = fresh ? undefined : takeIdle(key);
      const client = kept ?? open(key, origin, connectors[protocol]);
      busy.add(client);
      return {
        dispatcher: client,
        isReused: kept !== undefined,
        speaksHttp2: () => onHttp2.has(client),
        giveBack(isSound) {
          if (!busy.delete(client)) return;
          if (isSound && idleCount < MOST_IDLE) keep(key, client);
          else queueMicrotask(() => client.destroy(() => undefined));
        },
      };
    },
    async close() {
      const clients = [...busy, ...[...idle.values()].flat()];
      busy.clear();
      idle.clear();
      idleCount = 0;
      await Promise.all(clients.map((client) => client.destroy()));
    },
  };
}
