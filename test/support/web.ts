import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export async function startServer(handler, host = "127.0.0.1") {
  const server = createServer(handler).listen(0, host);
  await once(server, "listening");
  const { port } = server.address() as any;
  async function stop() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return { server, port, url: `http://${host}:${port}`, stop };
}

/** Serves what `set` was last given for a path. */
export async function startFeedServer() {
  const documents = new Map();
  const server = await startServer((request, response) => {
    const body = documents.get(request.url);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  function set(path, body) {
    documents.set(path, body);
    return server.url + path;
  }
  return { ...server, set };
}

/** A webhook's end, which keeps `{headers, text, body}` of each request. */
export async function startReceiver() {
  const received: any[] = [];
  const server = await startServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body) received.push({ headers: request.headers, text: body, body: JSON.parse(body) });
    response.end();
  });
  return { ...server, received };
}

/** An RSS document from `{id, title?, link?, description?, date?}`s, whose text is taken as XML. */
export function rss(items, { complete = false, title = "River news" } = {}) {
  const element = (name, value) => (value === undefined ? "" : `<${name}>${value}</${name}>`);
  const entries = items.map((item) => {
    const fields = [
      element("title", item.title ?? `Item ${item.id}`),
      element("link", item.link ?? `https://example.com/${item.id}`),
      element("description", item.description),
      element("pubDate", item.date?.toUTCString()),
    ];
    return `<item><guid isPermaLink="false">${item.id}</guid>${fields.join("")}</item>`;
  });
  const marker = complete ? '<fh:complete xmlns:fh="http://purl.org/syndication/history/1.0"/>' : "";
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>${title}</title>${marker}${entries.join("\n")}</channel></rss>`;
}
