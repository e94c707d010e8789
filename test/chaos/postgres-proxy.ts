import { startProxy } from "./proxy.ts";

const WRITES = /COMMIT|INSERT INTO|UPDATE \w+ (\w+\s+)?SET/;

/**
 * While `losesAck` says so, a write reaches the server and the connection breaks in place of the answer.
 * `onWrite` hears of a write before the server does.
 */
export async function startPostgresProxy(url: string, onWrite = (_sql: string): unknown => undefined) {
  const tampering = { losesAck: () => false };
  const proxy = await startProxy(new URL(url).host, ({ client, server }) => {
    let doomed = false;
    client.on("data", (bytes) => {
      const sql = bytes.toString("latin1");
      if (WRITES.test(sql)) {
        onWrite(sql);
        doomed ||= tampering.losesAck();
      }
      server.write(bytes);
    });
    server.on("data", (bytes) => (doomed ? client.destroy() : client.write(bytes)));
  });
  return Object.assign(tampering, proxy, { url: Object.assign(new URL(url), { host: proxy.address }).href });
}
