import { startProxy } from "./proxy.ts";

// API keys of the Kafka protocol.
const [PRODUCE, METADATA, OFFSET_COMMIT, FIND_COORDINATOR] = [0, 3, 8, 10];

/** Calls back with each size-prefixed frame, its size included. */
function onFrames(socket, handle: (frame: Buffer) => void) {
  let held = Buffer.alloc(0);
  socket.on("data", (bytes) => {
    held = held.length > 0 ? Buffer.concat([held, bytes]) : bytes;
    while (held.length >= 4 && held.length >= 4 + held.readInt32BE(0)) {
      const frame = held.subarray(0, 4 + held.readInt32BE(0));
      held = held.subarray(frame.length);
      handle(frame);
    }
  });
}

function addressBytes(port: number): Buffer {
  const bytes = Buffer.from("127.0.0.1....");
  bytes.writeInt32BE(port, bytes.length - 4);
  return bytes;
}

/** freshet's client id ends with its process id. */
const senderOf = (request: Buffer) => Number(/\d+$/.exec(request.toString("latin1", 14, 14 + request.readInt16BE(12))));

/**
 * A proxy for each broker. Answers that name a broker are made to name its proxy, so that clients stay behind them.
 * `onWrite` hears which process is producing or committing, before the broker does.
 */
export async function startKafkaProxies(ports: number[], onWrite: (pid: number, isProduce: boolean) => void) {
  function redirect(answer: Buffer) {
    for (const [index, port] of ports.entries()) {
      const real = addressBytes(port);
      for (let at = answer.indexOf(real); at >= 0; at = answer.indexOf(real, at + 1))
        addressBytes(proxies[index].port).copy(answer, at);
    }
  }

  async function start(port: number) {
    const tampering = {
      /** Whether a write reaches the broker and the connection breaks in place of the answer. */
      losesAck: () => false,
      /** If it gives a promise, the connection breaks at once and the records reach the broker when that resolves. */
      holdsSend: (): Promise<unknown> | undefined => undefined,
    };
    const proxy = await startProxy(port, ({ client, server }) => {
      // A broker answers a connection's requests in order.
      const asked: number[] = [];
      onFrames(client, (request) => {
        const key = request.readInt16BE(4);
        asked.push(key);
        if (key === PRODUCE || key === OFFSET_COMMIT) onWrite(senderOf(request), key === PRODUCE);
        const released = key === PRODUCE && tampering.holdsSend();
        if (released) {
          server.cork();
          client.destroy();
          void released.then(() => server.end());
        }
        server.write(request);
      });
      onFrames(server, (answer) => {
        const key = asked.shift();
        if (key === METADATA || key === FIND_COORDINATOR) redirect(answer);
        if ((key === PRODUCE || key === OFFSET_COMMIT) && tampering.losesAck()) client.destroy();
        else client.write(answer);
      });
    });
    return Object.assign(tampering, proxy);
  }

  const proxies = await Promise.all(ports.map(start));
  return proxies;
}
