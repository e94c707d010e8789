import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { createHttpClient } from "../../../infra/http/client.ts";
import { createResolver } from "../../../infra/http/resolver.ts";
import { scriptedServer } from "../../support/scripted-server.ts";

// A pointer to the question's name, type A, class IN, a minute to live, and 127.0.0.1.
const LOOPBACK_RECORD = Buffer.from([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1]);

/** A name server that never answers for "dead" names, and gives every other name the loopback address. */
async function startNameServer() {
  const socket = createSocket("udp4", (query, { port, address }) => {
    if (query.includes("dead")) return;
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const records = question.at(-3) === 1 ? [LOOPBACK_RECORD] : [];
    const counts = Buffer.from([0x81, 0x80, 0, 1, 0, records.length, 0, 0, 0, 0]);
    socket.send(Buffer.concat([query.subarray(0, 2), counts, question, ...records]), port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return `127.0.0.1:${socket.address().port}`;
}

test("names with dead name servers fail in plain words, and hold up no other", async () => {
  const dns = new Resolver({ timeout: 1500, tries: 1 });
  dns.setServers([await startNameServer()]);
  const http = createHttpClient({ allowPrivate: ["127.0.0.0/8"], resolve: createResolver(dns) });
  onTestFinished(() => http.close());
  const { port } = await scriptedServer((_, response) => response.end());
  const order: string[] = [];
  const ask = (name: string) =>
    http.get(`http://${name}.test:${port}/`).then(
      () => order.push("answered"),
      (error) => order.push(error.message.replace(/^\S+ /, "")),
    );
  await Promise.all(["dead1", "dead2", "dead3", "dead4", "alive"].map(ask));
  expect(order).toEqual(["answered", ...Array(4).fill("could not be looked up: DNS did not answer")]);
});
