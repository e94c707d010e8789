import { once } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ask, mockBroker, REQUEST_TIMEOUT_MS } from "./mock-broker.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] }));
afterEach(() => void vi.useRealTimers());

test.each([
  ["Metadata", REQUEST_TIMEOUT_MS],
  ["ApiVersions", 4000],
])("a socket that leaves %s unanswered is ended, and so are idle ones to that broker", async (apiName, limit) => {
  const { connection, newConnection, accept, opened } = await mockBroker();
  await accept(newConnection());
  const { outcome } = await ask(connection, await accept(connection), apiName);
  vi.advanceTimersByTime(limit - 1000);
  expect(opened.map(({ destroyed }) => destroyed)).toEqual([false, false]);
  vi.advanceTimersByTime(1000);
  expect(opened.map(({ destroyed }) => destroyed)).toEqual([true, true]);
  expect(await outcome).toContain("the broker does not answer");
});

test("an answer that comes slowly is waited for", async () => {
  const { connection, accept } = await mockBroker();
  const socket = await accept(connection);
  const { answer, outcome } = await ask(connection, socket);
  for (const byte of answer) {
    vi.advanceTimersByTime(REQUEST_TIMEOUT_MS / 2);
    socket.write(Buffer.of(byte));
    await once(connection.socket, "data");
  }
  expect(await outcome).toBe("hello");
});

test("a socket is freed although the broker never ends its side", async () => {
  const { connection, accept } = await mockBroker();
  await accept(connection);
  await connection.disconnect();
  vi.advanceTimersByTime(1000);
  expect(connection.socket.destroyed).toBe(true);
});
