import { once } from "node:events";
import { expect, test } from "vitest";
import { ask, mockBroker } from "./mock-broker.ts";

test("requests that find the connection closed share one new socket", async () => {
  const { connection, opened } = await mockBroker();
  await Promise.all([connection.connect(), connection.connect(), connection.connect()]);
  expect(opened).toHaveLength(1);
});

test("half an answer on a broken socket is not read as the start of the next", async () => {
  const { connection, accept } = await mockBroker();
  const broken = await accept(connection);
  const first = await ask(connection, broken);
  broken.end(first.answer.subarray(0, 10));
  await once(connection.socket, "close");
  expect(await first.outcome).toBe("Closed connection");

  const socket = await accept(connection);
  const second = await ask(connection, socket);
  socket.end(second.answer);
  expect(await second.outcome).toBe("hello");
});
