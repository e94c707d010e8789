import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";

export interface Link {
  client: Socket;
  server: Socket;
}

/** A TCP proxy to `host:port`. `relay` moves each connection's bytes, and may lose or hold them. */
export async function startProxy(target: string, relay: (link: Link) => void) {
  const [host, port] = target.split(":");
  const links = new Set<Link>();
  let refusing = false;

  const listener = createServer({ noDelay: true }, (client) => {
    client.on("error", () => undefined);
    if (refusing) return void client.resetAndDestroy();
    const server = connect({ host, port: Number(port), noDelay: true }).on("error", () => undefined);
    const link = { client, server };
    links.add(link);
    server.on("close", () => client.end());
    client.on("close", () => {
      links.delete(link);
      // A corked socket holds a request that is to arrive late.
      if (!server.writableCorked) server.end();
    });
    relay(link);
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");

  /** Resets every connection and refuses new ones, until the result is called. */
  function cut() {
    refusing = true;
    for (const { client } of links) client.destroy();
    return () => {
      refusing = false;
    };
  }

  return {
    address: `${host}:${(listener.address() as any).port}`,
    cut,
    /** Leaves each connection open and dead for good, as a firewall does that has forgotten it. New ones work. */
    silence() {
      for (const { client, server } of links) {
        client.removeAllListeners("data");
        server.removeAllListeners("data").removeAllListeners("close").destroy();
      }
    },
    stop() {
      cut();
      listener.close();
    },
  };
}
