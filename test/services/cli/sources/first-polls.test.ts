import { afterEach, expect, test, vi } from "vitest";
import { reportFirstPolls } from "../../../../services/cli/commands/sources/first-polls.ts";

afterEach(() => vi.restoreAllMocks());

const pending = (id, state = "active") => ({ id, state, health: "pending", last_error: null });

async function reported(sources, get) {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  await reportFirstPolls({ get } as any, sources);
  return printed.mock.calls.flat();
}

test("a new source whose first poll fails is reported with the cause, and a healthy one is not", async () => {
  const polled = {
    "/sources/1": { id: 1, health: "failing", last_error: "example.com has nothing at this address (HTTP 404)" },
    "/sources/2": { id: 2, health: "ok", last_error: null },
  };
  expect(await reported([pending(1), pending(2)], async (path) => polled[path])).toEqual([
    "Source 1 has a fault: example.com has nothing at this address (HTTP 404)",
  ]);
});

test("a source that is slow to answer hides no fault of the next", async () => {
  const get = async (path) => (path === "/sources/1" ? pending(1) : { id: 2, health: "failing", last_error: "404" });
  expect(await reported([pending(1), pending(2)], get)).toEqual([
    expect.stringContaining("Source 1 has not been read yet."),
    "Source 2 has a fault: 404",
  ]);
});

test("a paused source is not waited for, and an API that does not answer is given up on", async () => {
  const get = vi.fn().mockRejectedValue(new Error("away"));
  expect(await reported([pending(1, "paused"), pending(2)], get)).toEqual([
    expect.stringContaining("2 has not been read"),
  ]);
  expect(get).not.toHaveBeenCalledWith("/sources/1");
});
