import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { connect, createServer } from "node:net";
import { Misconfigured } from "../runtime/errors.ts";

export const LOOPBACK = "127.0.0.1";
const PORTS_TRIED = 200;

/**
 * The preferred port, or the next free one above it, for as long as this process lives.
 * With no preference it is below the range that the system gives to outgoing connections.
 */
export async function claimPort(preferred = randomInt(20_000, 32_000)): Promise<number> {
  const last = Math.min(preferred + PORTS_TRIED, 65_535);
  for (let port = preferred; port <= last; port++) {
    if ((await reserve(port)) && (await canListen(port))) return port;
  }
  throw new Misconfigured(`No port from ${preferred} to ${last} is free on ${LOOPBACK}.`);
}

// A server binds seconds after its port is chosen. Holding the UDP port of the same number keeps another
// freshet from choosing it meanwhile, and the system lets go of it however we end.
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket("udp4").unref();
    socket.once("error", () => socket.close(() => resolve(false)));
    socket.bind({ port, address: LOOPBACK, exclusive: true }, () => resolve(true));
  });
}

export function canListen(port: number, host = LOOPBACK): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", () => resolve(false));
    server.listen({ port, host, exclusive: true }, () => server.close(() => resolve(true)));
  });
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    });
    socket.once("error", () => resolve(false));
  });
}
