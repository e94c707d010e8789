import { Client, type Dispatcher } from "undici";

/** A connection that is lent for one request. */
export interface Connection {
  dispatcher: Dispatcher;
  /** Whether it has served an earlier request, so that the server may be closing it just now. */
  isReused: boolean;
  giveBack(isSound: boolean): void;
}

export interface ConnectionPool {
  borrow(origin: string, fresh: boolean): Connection;
  close(): Promise<void>;
}

const MOST_IDLE = 2048;

/**
 * Keeps connections alive, with one bound on the idle ones of all origins. undici's Agent has no such bound, and the
 * pool that it builds for each origin costs a fetcher, which seldom asks one twice, more than the request does.
 */
export function createConnectionPool(options: Client.Options): ConnectionPool {
  const busy = new Set<Client>();
  const idle = new Map<string, Client[]>();
  let idleCount = 0;

  function takeIdle(origin: string, wanted?: Client): Client | undefined {
    const clients = idle.get(origin) ?? [];
    const index = wanted ? clients.indexOf(wanted) : clients.length - 1;
    if (index < 0) return undefined;
    idleCount--;
    if (clients.length === 1) idle.delete(origin);
    return clients.splice(index, 1)[0];
  }

  function keep(origin: string, client: Client): void {
    const clients = idle.get(origin);
    if (clients) clients.push(client);
    else idle.set(origin, [client]);
    idleCount++;
  }

  function connect(origin: string): Client {
    const client = new Client(origin, options);
    return client.on("disconnect", () => takeIdle(origin, client));
  }

  return {
    borrow(origin, fresh) {
      const kept = fresh ? undefined : takeIdle(origin);
      const client = kept ?? connect(origin);
      busy.add(client);
      return {
        dispatcher: client,
        isReused: kept !== undefined,
        giveBack(isSound) {
          if (!busy.delete(client)) return;
          if (isSound && idleCount < MOST_IDLE) keep(origin, client);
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
