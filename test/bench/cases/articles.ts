import { measure } from "../process-usage.ts";
import { startFreshet } from "../throughput/freshet.ts";
import { startMiniflux } from "../throughput/miniflux.ts";
import { startWeb } from "../throughput/web.ts";

export const about = "400 sources gain ten teasers each, whose pages are read; beside Miniflux if its binary is given";

const NEW_ENTRIES = 10;

async function readPages(system, web, serverPids) {
  try {
    await web.publish(0);
    await system.makeDue?.();
    await system.sweep();
    await system.catchUp?.();
    await system.readFullText();
    await web.publish(NEW_ENTRIES);
    await system.makeDue?.();
    const { seconds, usage } = await measure({ itself: system.pid, ...serverPids, web: web.pid }, system.sweep);
    const articles = await system.articles();
    return { system: system.name, articles, seconds, usage, rate: articles / seconds };
  } finally {
    await system.stop();
  }
}

export async function run({ pages, scale, miniflux, servers }) {
  const web = await startWeb(Math.round(400 * scale), pages, "teasers-process.ts");
  try {
    const ours = await readPages(await startFreshet(web.urls), web, servers.pids);
    const theirs =
      miniflux && (await readPages(await startMiniflux(web.urls, miniflux), web, { postgres: servers.pids.postgres }));
    return [ours, theirs || []].flat().map(({ system, articles, seconds, usage, rate }) => ({
      system,
      articles,
      seconds: seconds.toFixed(2),
      "articles/s": Math.round(rate),
      ratio: theirs && `${(rate / theirs.rate).toFixed(1)}x`,
      ...Object.fromEntries(
        usage.map(({ name, cpu, megabytes }) => [name, `${cpu.toFixed(1)} s, ${Math.round(megabytes)} MB`]),
      ),
    }));
  } finally {
    web.stop();
  }
}
