import { sortKafkaError } from "./errors.ts";

interface Connectable {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
}

export interface Connection<Handle> {
  use<Result>(work: (handle: Handle) => Promise<Result>): Promise<Result>;
  /** Work that is under way keeps its connection until it ends, and is not waited for. A later use connects again. */
  close(): Promise<void>;
}

interface Opened<Handle> {
  handle: Handle;
  connected: Promise<void>;
  users: number;
}

/** Connects on first use, and starts afresh after any failure, since a kafkajs client that failed can stay broken. */
export function lazyConnection<Handle extends Connectable>(create: () => Handle): Connection<Handle> {
  let current: Opened<Handle> | undefined;

  // kafkajs reconnects for any request, so a handle that was disconnected while in use would stay open for ever.
  async function disconnectIfDone(opened: Opened<Handle>): Promise<void> {
    if (opened !== current && opened.users === 0) await opened.handle.disconnect().catch(() => undefined);
  }

  return {
    async use(work) {
      if (!current) {
        const handle = create();
        current = { handle, connected: handle.connect(), users: 0 };
      }
      const used = current;
      used.users++;
      try {
        await used.connected;
        return await work(used.handle);
      } catch (error) {
        if (current === used) current = undefined;
        throw sortKafkaError(error);
      } finally {
        used.users--;
        void disconnectIfDone(used);
      }
    },
    async close() {
      const closing = current;
      current = undefined;
      if (closing) await disconnectIfDone(closing);
    },
  };
}
