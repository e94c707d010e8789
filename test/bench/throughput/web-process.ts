// The web, as a process of its own: each source on its own loopback address, gzipped, with an ETag.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createListener } from "node:net";
import { gzipSync } from "node:zlib";
import { loadDocuments, withNewEntries } from "./documents.ts";

const [sources, folder] = process.argv.slice(2);
const documents = loadDocuments(folder);
let edition = 0;
let bodies: Buffer[] = [];

const server = createServer((request, response) => {
  const etag = `"${edition}"`;
  if (request.headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
  const body = bodies[Number(request.url!.slice(1)) % bodies.length];
  response.writeHead(200, {
    etag,
    "content-type": "application/xml",
    "content-encoding": "gzip",
    "content-length": body.length,
  });
  response.end(body);
});

const urls: string[] = [];
for (let index = 0; index < Number(sources); index++) {
  const host = `127.${1 + Math.floor(index / 62_500)}.${Math.floor(index / 250) % 250}.${1 + (index % 250)}`;
  const listener = createListener({ noDelay: true }, (socket) => server.emit("connection", socket)).listen(0, host);
  await once(listener, "listening");
  urls.push(`http://${host}:${(listener.address() as any).port}/${index}`);
}

process.on("message", (newEntries: number) => {
  // No client keeps a connection between polls that are minutes apart.
  for (const socket of sockets) socket.destroy();
  if (newEntries !== edition || bodies.length === 0) {
    edition = newEntries;
    bodies = documents.map((document) => gzipSync(withNewEntries(document, newEntries)));
  }
  process.send!("ready");
});
const sockets = new Set<any>();
server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
process.on("disconnect", () => process.exit());
process.send!(urls);
