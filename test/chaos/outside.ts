// The world outside freshet: the sites that serve the feeds and their pages, and the webhooks' receiver.
import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { text } from "node:stream/consumers";
import { articlePage } from "../support/article-site.ts";
import { startServer } from "../support/web.ts";

// A fetcher leaves alone a site that another is working on, so it takes several to keep both busy.
const HOSTS = ["127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.4", "127.0.0.5"];

// A fetcher has a document's ETag only once Kafka has its snapshot. One that does not send it has had time enough.
const ENOUGH_ANSWERS = 3;

export async function startSites(workload) {
  function serve(request, response) {
    const id = request.url.slice(1);
    if (workload.pages.has(id)) return response.end(articlePage([...workload.pages.get(id), id].join(" ")));
    const feed = workload.feeds[Number.parseInt(id, 10)];
    if (!feed) return response.writeHead(404).end();
    const { document } = feed;
    const etag = `"${hash("sha1", document)}"`;
    const isKnown = request.headers["if-none-match"] === etag;
    feed.isFetched ||= isKnown || ++feed.answers >= ENOUGH_ANSWERS;
    if (isKnown) response.writeHead(304, { etag }).end();
    else response.writeHead(200, { etag, "content-type": "application/rss+xml" }).end(document);
  }
  const servers = await Promise.all(HOSTS.map((host) => startServer(serve, host)));
  workload.begin(servers.map(({ url }) => url));
  return {
    unfetched: () => workload.feeds.filter(({ isFetched }) => !isFetched).map(({ index }) => `feed ${index}`),
    urlOf: ({ index }) => `${servers[index % servers.length].url}/${index}.xml`,
    stop: () => Promise.all(servers.map((server) => server.stop())),
  };
}

/** Records each alert that reaches it. While `failing` it refuses them; while `hanging` it takes them and never answers. */
export async function startRecorder(workload) {
  const recorder = Object.assign(new EventEmitter(), { failing: false, hanging: false, received: [] as any[] });
  const { url, stop } = await startServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (!body) return;
    const { type, data } = JSON.parse(body);
    const { failing, hanging } = recorder;
    if (type === "alert.created") {
      recorder.received.push({
        message: `${request.url.slice(1)} ${data.item.url}`,
        id: request.headers["webhook-id"],
        sourceId: data.item.source_id,
        round: workload.round(),
        taken: !failing,
        answered: !hanging,
      });
      recorder.emit("message");
    }
    if (!hanging) response.writeHead(failing ? 500 : 200).end();
  });
  return Object.assign(recorder, { url, stop });
}
