// What `freshet normalize FILE...` is compared with: it parses each file, and prints a few fields as feedsmith gives them.
import { readFileSync, writeSync } from "node:fs";
import { parseFeed } from "feedsmith";

for (const path of process.argv.slice(2)) {
  try {
    const { feed } = parseFeed(readFileSync(path, "utf8"));
    const lines = (feed.items ?? feed.entries ?? []).map((item) => {
      const [id, url] = [item.id ?? item.guid?.value, item.link ?? item.url ?? item.links?.[0]?.href];
      const [summary, date] = [item.description ?? item.summary, item.pubDate ?? item.published ?? item.updated];
      return `${JSON.stringify({ id, title: item.title, url, author: item.authors?.[0], summary, date })}\n`;
    });
    writeSync(1, lines.join(""));
  } catch (error) {
    console.error(`${path}: ${error.message}`);
  }
}
