import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ask, mockBroker } from "./mock-broker.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
afterEach(() => void vi.useRealTimers());

test("a connection that has had its answer sets no timer", async () => {
  const { connection, accept } = await mockBroker();
  const socket = await accept(connection);
  const { answer, outcome } = await ask(connection, socket);
  socket.write(answer);
  await outcome;
  expect(vi.getTimerCount()).toBe(0);
});

test("a request that a quota holds back is still sent", async () => {
  const { connection, accept } = await mockBroker();
  const socket = await accept(connection);
  connection.requestQueue.maybeThrottle(500);
  const asking = ask(connection, socket);
  await vi.advanceTimersByTimeAsync(499);
  expect(connection.socket.bytesWritten).toBe(0);
  await vi.advanceTimersByTimeAsync(1);
  const { answer, outcome } = await asking;
  socket.write(answer);
  expect(await outcome).toBe("hello");
});
