import { startProxy } from "../../chaos/proxy.ts";

/** A way to PostgreSQL on which each round trip takes `roundTripMs` longer. That may be raised at any time. */
export async function startSlowLink(databaseUrl: string) {
  const link = { roundTripMs: 0 };
  const proxy = await startProxy(new URL(databaseUrl).host, ({ client, server }) => {
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.on("data", (bytes) =>
        link.roundTripMs > 0 ? setTimeout(() => to.write(bytes), link.roundTripMs / 2) : to.write(bytes),
      );
    }
  });
  const url = Object.assign(new URL(databaseUrl), { host: proxy.address }).href;
  return Object.assign(link, { url, stop: proxy.stop });
}
