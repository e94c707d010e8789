import { sortKafkaError } from "./errors.ts";

interface Connectable {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
}

export interface Connection<Handle> {
  use<Result>(work: (handle: Handle) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Connects on first use, and starts afresh after any failure, since a kafkajs client that failed can stay broken. */
export function lazyConnection<Handle extends Connectable>(create: () => Handle): Connection<Handle> {
  let current: { handle: Handle; connected: Promise<void> } | undefined;

  async function close(): Promise<void> {
    const closing = current;
    current = undefined;
    await closing?.handle.disconnect().catch(() => undefined);
  }

  return {
    async use(work) {
      if (!current) {
        const handle = create();
        current = { handle, connected: handle.connect() };
      }
      const used = current;
      try {
        await used.connected;
        return await work(used.handle);
      } catch (error) {
        if (current === used) current = undefined;
        // Another caller's retry may have reconnected this handle since it was first given up.
        void used.handle.disconnect().catch(() => undefined);
        throw sortKafkaError(error);
      }
    },
    close,
  };
}
