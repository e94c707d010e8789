// The web, as a process of its own: each source on its own loopback address, gzipped, with an ETag.
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { loadDocuments, withNewEntries } from "./documents.ts";
import { listenOnHosts } from "./hosts.ts";

const [sources, folder] = process.argv.slice(2);
const documents = loadDocuments(folder);
let edition = 0;
let bodies: Buffer[] = [];
let answers = 0;

const server = createServer((request, response) => {
  answers++;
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

const { origins, hangUp } = await listenOnHosts(server, Number(sources));

process.on("message", (newEntries: number | "count") => {
  if (newEntries === "count") return void process.send!(answers);
  hangUp();
  if (newEntries !== edition || bodies.length === 0) {
    edition = newEntries;
    bodies = documents.map((document) => gzipSync(withNewEntries(document, newEntries)));
  }
  process.send!("ready");
});
process.on("disconnect", () => process.exit());
process.send!(origins.map((origin, index) => `${origin}/${index}`));
