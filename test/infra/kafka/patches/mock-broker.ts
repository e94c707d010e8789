import { once } from "node:events";
import { createRequire } from "node:module";
import { createServer, type Socket } from "node:net";
import kafkajs from "kafkajs";
import { onTestFinished } from "vitest";
// The patches come as they do in the product, so that one which is not loaded fails its test.
import "../../../../infra/kafka/client.ts";

const require = createRequire(import.meta.url);
export const kafkajsSource = (path) => require(`kafkajs/src/${path}`);

export const REQUEST_TIMEOUT_MS = 10_000;

/** A server that answers only as the test says, and a kafkajs connection to it that is not yet open. */
export async function mockBroker() {
  const accepted: Socket[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => accepted.push(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const opened: Socket[] = [];
  onTestFinished(() => {
    for (const socket of [...opened, ...accepted]) socket.destroy();
    server.close();
  });

  function newConnection() {
    const Connection = kafkajsSource("network/connection");
    return new Connection({
      host: "127.0.0.1",
      port: (server.address() as any).port,
      logger: new kafkajs.Kafka({ brokers: [], logLevel: 0 }).logger(),
      connectionTimeout: 60_000,
      requestTimeout: REQUEST_TIMEOUT_MS,
      enforceRequestTimeout: false,
      socketFactory(options) {
        opened.push(kafkajsSource("network/socketFactory")()(options));
        return opened.at(-1);
      },
    });
  }

  /** Opens the connection, and gives the server's end of it. */
  async function accept(connection): Promise<Socket> {
    const [[socket]] = await Promise.all([once(server, "connection"), connection.connect()]);
    return socket;
  }
  return { connection: newConnection(), newConnection, accept, opened };
}

/** Sends a request. Once the server has it, gives the bytes of an answer that says "hello", and the request's outcome. */
export async function ask(connection, socket: Socket, apiName = "Metadata") {
  const Encoder = kafkajsSource("protocol/encoder");
  const outcome: Promise<string> = connection
    .send({
      request: { apiKey: 0, apiVersion: 0, apiName, encode: async () => new Encoder() },
      response: { decode: String, parse: String },
    })
    .catch((error) => error.message);
  const [request] = await once(socket, "data");
  const correlationId = request.subarray(8, 12);
  return { outcome, answer: Buffer.from([0, 0, 0, 9, ...correlationId, ...Buffer.from("hello")]) };
}
