// Mends how kafkajs 2.2.4 keeps its sockets. Left alone, it opens one for each request that finds the connection closed
// and forgets all but the last, reads the old socket's leftovers as the start of the new one's first answer, and goes on
// using a socket that has stopped answering.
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
  connecting?: Promise<boolean>;
  requestQueue: { inflight: Map<number, Request> };
  chunks: Buffer[];
  bytesBuffered: number;
  bytesNeeded: number;
  isConnected(): boolean;
}

const TICK_MS = 1000;
const SIZE_PREFIX_BYTES = 4;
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

const require = createRequire(import.meta.url);

// An idle connection would re-arm this timer every millisecond, at 3% of a core.
const queuePrototype = require("kafkajs/src/network/requestQueue").prototype;
const scheduleCheck = queuePrototype.scheduleCheckPendingRequests;
queuePrototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

const prototype = require("kafkajs/src/network/connection").prototype;
const connect: () => Promise<boolean> = prototype.connect;

function connectAfresh(connection: BrokerConnection): Promise<boolean> {
  connection.socket?.removeAllListeners("data").removeAllListeners("end").destroy();
  Object.assign(connection, { chunks: [], bytesBuffered: 0, bytesNeeded: SIZE_PREFIX_BYTES });
  const connected = connect.call(connection);
  if (connection.socket) endWhenSilent(connection, connection.socket);
  return connected;
}

prototype.connect = function (this: BrokerConnection) {
  if (this.isConnected()) return Promise.resolve(true);
  this.connecting ??= connectAfresh(this).finally(() => {
    this.connecting = undefined;
  });
  return this.connecting;
};
