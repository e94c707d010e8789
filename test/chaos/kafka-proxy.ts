import { startProxy } from "./proxy.ts";

// API keys of the Kafka protocol.
const [PRODUCE, FETCH, METADATA, OFFSET_COMMIT, FIND_COORDINATOR] = [0, 1, 3, 8, 10];
const isWrite = (key) => key === PRODUCE || key === OFFSET_COMMIT;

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

function addressBytes(address: string): Buffer {
  const [host, port] = address.split(":");
  const bytes = Buffer.from(`${host}....`);
  bytes.writeInt32BE(Number(port), bytes.length - 4);
  return bytes;
}

/** freshet's client id ends with its process id. */
const senderOf = (request: Buffer) => Number(/\d+$/.exec(request.toString("latin1", 14, 14 + request.readInt16BE(12))));

/**
 * A proxy for each broker. Answers that name a broker are made to name its proxy, so that clients stay behind them.
 * `onWrite` hears which process is producing or committing, before the broker does.
 */
export async function startKafkaProxies(
  brokers: string,
  onWrite = (_pid: number, _isProduce: boolean): unknown => undefined,
) {
  const addresses = brokers.split(",");

  function redirect(answer: Buffer) {
    for (const [index, address] of addresses.entries()) {
      const real = addressBytes(address);
      for (let at = answer.indexOf(real); at >= 0; at = answer.indexOf(real, at + 1))
        addressBytes(proxies[index].address).copy(answer, at);
    }
  }

  async function start(address: string) {
    const tampering = {
      /** Whether a write reaches the broker and the connection breaks in place of the answer. */
      losesAck: () => false,
      /** If it gives a promise, the connection breaks at once and the write reaches the broker when that resolves. */
      holdsWrite: (_isProduce: boolean): Promise<unknown> | undefined => undefined,
      editFetched: (answer: Buffer) => answer,
      /** The connection breaks at a request of more bytes. */
      largestRequest: Number.POSITIVE_INFINITY,
    };
    const proxy = await startProxy(address, ({ client, server }) => {
      // A broker answers a connection's requests in order.
      const asked: number[] = [];
      onFrames(client, (request) => {
        if (request.length > tampering.largestRequest) return void client.destroy();
        const key = request.readInt16BE(4);
        asked.push(key);
        if (isWrite(key)) onWrite(senderOf(request), key === PRODUCE);
        const released = isWrite(key) && tampering.holdsWrite(key === PRODUCE);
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
        if (isWrite(key) && tampering.losesAck()) client.destroy();
        else client.write(key === FETCH ? tampering.editFetched(answer) : answer);
      });
    });
    return Object.assign(tampering, proxy);
  }

  const proxies = await Promise.all(addresses.map(start));
  return proxies;
}
