// kafkajs opens a socket for each request that finds the connection closed, and forgets all but the last. It also reads
// what the old socket left as the start of the new one's first answer. This opens one socket, with nothing left over.
import { createRequire } from "node:module";
import type { Socket } from "node:net";

interface BrokerConnection {
  socket?: Socket;
  connecting?: Promise<boolean>;
  isConnected(): boolean;
}

const SIZE_PREFIX_BYTES = 4;

const { prototype } = createRequire(import.meta.url)("kafkajs/src/network/connection");
const connect: () => Promise<boolean> = prototype.connect;

function connectAfresh(connection: BrokerConnection): Promise<boolean> {
  connection.socket?.removeAllListeners("data").removeAllListeners("end").destroy();
  Object.assign(connection, { chunks: [], bytesBuffered: 0, bytesNeeded: SIZE_PREFIX_BYTES });
  return connect.call(connection);
}

prototype.connect = function (this: BrokerConnection) {
  if (this.isConnected()) return Promise.resolve(true);
  this.connecting ??= connectAfresh(this).finally(() => {
    this.connecting = undefined;
  });
  return this.connecting;
};
