// kafkajs goes on using a socket that has stopped answering. Its own timeout fails a request but keeps the socket, and
// cannot tell a slow answer from none. This ends a socket that has been silent for as long as its oldest request may take.
import { createRequire } from "node:module";
import type { Socket } from "node:net";

interface Request {
  entry: { apiName: string };
  requestTimeout: number;
}

interface BrokerConnection {
  /** Its host and port. */
  broker: string;
  socket?: Socket;
  requestQueue: { inflight: Map<number, Request> };
}

const TICK_MS = 1000;
const SLOWEST_BYTES_A_MS = 100;
// A frozen broker still accepts connections. This is the first request on one, and another broker will do as well.
const GREETING_MS = 4000;

const open = new Set<BrokerConnection>();

/** Idle connections to that broker have most likely gone the same way, and each would cost the same wait in its turn. */
function giveUp(silent: BrokerConnection): void {
  for (const connection of open) {
    const isIdlePeer = connection.broker === silent.broker && connection.requestQueue.inflight.size === 0;
    if (connection === silent || isIdlePeer) connection.socket?.destroy(new Error("the broker does not answer"));
  }
}

/** Counts ticks and not the clock, so that a pause of this process is not taken for the broker's. */
function endWhenSilent(connection: BrokerConnection, socket: Socket): void {
  let before = { read: 0, unsent: 0 };
  let silentMs = 0;
  const timer = setInterval(() => {
    const [oldest] = connection.requestQueue.inflight.values();
    const now = { read: socket.bytesRead, unsent: socket.writableLength };
    silentMs = !oldest || now.read > before.read || now.unsent < before.unsent ? 0 : silentMs + TICK_MS;
    before = now;
    // Ending a socket waits for the broker to end its side, which a dead one never does.
    if (socket.writableEnded) socket.destroy();
    if (!oldest) return;
    const allowedMs = oldest.entry.apiName === "ApiVersions" ? GREETING_MS : oldest.requestTimeout;
    if (silentMs >= allowedMs + now.unsent / SLOWEST_BYTES_A_MS) giveUp(connection);
  }, TICK_MS).unref();
  open.add(connection);
  socket.once("close", () => {
    clearInterval(timer);
    if (connection.socket === socket) open.delete(connection);
  });
}

const { prototype } = createRequire(import.meta.url)("kafkajs/src/network/connection");
const connect: () => Promise<boolean> = prototype.connect;

prototype.connect = function (this: BrokerConnection) {
  const before = this.socket;
  const connected = connect.call(this);
  if (this.socket && this.socket !== before) endWhenSilent(this, this.socket);
  return connected;
};
