import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { pause } from "../../infra/runtime/patience.ts";
import { apiAt, isDrained } from "../support/pipeline.ts";
import { rss, startServer } from "../support/web.ts";
import { setScene } from "./scene.ts";

const ENTRIES = 8000;
const BYTES = 64 * 1024 * 1024;

test("a 64 MiB feed stalls neither heartbeats nor the API", { timeout: 400_000 }, async () => {
  const paragraph = "&lt;p&gt;The river rose &lt;b&gt;again&lt;/b&gt; overnight.&lt;/p&gt;";
  const description = paragraph.repeat(Math.floor((BYTES / ENTRIES - 150) / paragraph.length));
  const document = rss(Array.from({ length: ENTRIES }, (_, id) => ({ id, description })));
  expect(document.length / BYTES).toBeCloseTo(0.995, 2);
  const body = gzipSync(document, { level: 1 });
  const web = await startServer((_request, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(body),
  );
  onTestFinished(web.stop);

  const { bus, key, spawn } = await setScene([]);
  const api = apiAt((await spawn("fetcher", "normalizer", "api")).url, key);
  await expect.poll(async () => (await api("GET", "/readyz")).status).toBe(200);
  await api("POST", "/api/v1/sources", { url: `${web.url}/huge.xml`, discover: false });
  const count = async (topic) => (await bus.admin.ranges(topic)).reduce((total, { to }) => total + to, 0);
  await expect.poll(() => count("snapshots")).toBe(1);

  // Heartbeats and the API share one event loop, so the longest wait for an answer bounds the delay of both.
  const began = performance.now();
  let longestWait = 0;
  while (!(await isDrained(bus, "snapshots", "normalizer"))) {
    const asked = performance.now();
    expect((await api("GET", "/healthz")).status).toBe(200);
    longestWait = Math.max(longestWait, performance.now() - asked);
    await pause(20);
  }
  // A share of the whole, so that the machine's speed does not matter. A parse on that loop would take nearly all of it.
  expect(longestWait / (performance.now() - began)).toBeLessThan(1 / 3);
  expect(await count("items")).toBe(ENTRIES);
});
