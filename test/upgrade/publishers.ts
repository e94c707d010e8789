// The feeds that both versions follow. Their entries can be changed between polls.
import { hash } from "node:crypto";
import { play } from "../support/snapshots.ts";
import { rss, startServer } from "../support/web.ts";

export const LOGIN = { username: "reader", password: "a pässword: made up" };
export const HEADERS = { "X-Feed-Token": "a token made up for tests" };

const BASIC = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString("base64")}`;
const hasLogin = ({ authorization }) => authorization === BASIC;
const hasToken = (headers) => headers["x-feed-token"] === HEADERS["X-Feed-Token"];

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

/** Entries whose ids freshet has to work out, so that only the same rule finds their rows again. */
const unnamedEntries = (site) => `<?xml version="1.0"?>
  <rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Parish notes</title>
  <item><title>Known by its link</title><link>${site}/notes/1?b=2&amp;a=1</link><dc:creator>Mara Lind</dc:creator>
    <category>Lakes</category><enclosure url="${site}/notes/1.mp3" type="audio/mpeg" length="7"/></item>
  <item><title>Known by its words</title><description>&lt;p&gt;A flood &amp;amp; a fête&lt;/p&gt;</description></item>
  <item><guid>shared</guid><title>First under a shared id</title><link>${site}/notes/2</link></item>
  <item><guid>shared</guid><title>Second under a shared id</title><link>${site}/notes/3</link></item>
  <item><guid>${"long".repeat(200)}</guid><title>Known by a long id</title></item>
  </channel></rss>`;

export async function startPublishers() {
  let spacing = "";
  const xml = (text) => text.replaceAll("><", `>${spacing}<`);
  const json = (value) => JSON.stringify(value, null, spacing);
  const rssFeed = (title, { complete = false, ...rest }: any = {}) => ({
    entries: [],
    render: (entries) => xml(rss(entries, { title, complete })),
    ...rest,
  });

  const feeds = {
    river: rssFeed("River news", { admits: hasLogin }),
    status: rssFeed("Dam status", { admits: hasToken, complete: true }),
    harbour: rssFeed("Harbour news", { admits: (headers) => hasLogin(headers) && hasToken(headers) }),
    valley: rssFeed("Valley post"),
    removed: rssFeed("Closed gazette"),
    erased: rssFeed("Recalled bulletin"),
    notes: { render: () => xml(unnamedEntries(server.url)) },
    wire: {
      entries: [],
      render: (entries) =>
        json({
          version: "https://jsonfeed.org/version/1.1",
          title: "The wire",
          items: entries.map(({ id, title, link, description }) => ({ id, title, url: link, summary: description })),
        }),
    },
    scores: {
      entries: [],
      render: (entries) =>
        json({
          fixtureId: "0042",
          feedKey: "pulse",
          snapshotAt: new Date(),
          items: entries.map(({ id, title }) => play(id, { content: { lead: title } })),
        }),
    },
  };

  const server = await startServer(({ url, headers }, response) => {
    const feed = feeds[url.slice(1)];
    if (!feed) return response.writeHead(404).end();
    const body = feed.render(feed.entries);
    if (!feed.admits) return response.end(body);
    if (!feed.admits(headers)) return response.writeHead(401).end();
    // Only these have validators, so that an unchanged feed is met both as a 304 and as a body.
    const etag = `"${hash("sha256", body)}"`;
    if (headers["if-none-match"] === etag) return response.writeHead(304).end();
    response.writeHead(200, { etag }).end(body);
  });

  return {
    urlOf: (name) => `${server.url}/${name}`,
    linkOf: (id) => `${server.url}/articles/${id}`,
    /** Adds an entry, or edits the one that has this id. */
    publish(name, id, title, fields = {}) {
      const entry = feeds[name].entries.find((known) => known.id === id);
      if (entry) Object.assign(entry, { title, ...fields });
      else feeds[name].entries.unshift({ id, title, link: this.linkOf(id), date: new Date(), ...fields });
    },
    withdraw(name, id) {
      feeds[name].entries = feeds[name].entries.filter((entry) => entry.id !== id);
    },
    /** Changes the bytes of every entry and nothing that it says, so each is parsed and identified again. */
    reformat() {
      spacing += " ";
    },
    stop: server.stop,
  };
}
