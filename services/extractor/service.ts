import { availableParallelism } from "node:os";
import { selectorsOf } from "../../db/articles/settings.ts";
import { withThreads } from "../../infra/runtime/threads.ts";
import { encodeArticleRecord } from "../../schemas/article-record.ts";
import type { IncomingRecord } from "../../schemas/topics.ts";
import { createExtraction, type PageToRead } from "../runtime/articles/extraction.ts";
import type { StartService } from "../runtime/context.ts";
import { startStage } from "../runtime/stage.ts";

/** Bounds the text in memory, since a small compressed page can hold megabytes. */
const PAGES_AT_ONCE = 64;

export const start: StartService = (context) => {
  const { db, bus, settings } = context;
  const threads = settings.FRESHET_EXTRACTOR_THREADS ?? Math.ceil(availableParallelism() / 2);
  const extraction = createExtraction(threads);

  async function extract(records: IncomingRecord[]): Promise<void> {
    const placed: Omit<PageToRead, "selectors">[] = [];
    for (const { value, partition, offset } of records)
      if (value) placed.push({ page: await bus.codec.decode("page", value), position: { partition, offset } });
    const sources = await selectorsOf(
      db,
      placed.map(({ page }) => page.source_id),
    );
    const articles = await extraction.read(
      placed.flatMap((one) => {
        const selectors = sources.get(one.page.source_id);
        return selectors ? { ...one, selectors } : [];
      }),
    );
    await bus.send(
      "articles",
      articles.map((article) => encodeArticleRecord(bus.codec, article)),
    );
  }

  const stage = startStage(context, {
    stage: "extractor",
    concurrency: Math.max(4, threads),
    async handle(records, signal) {
      for (let first = 0; first < records.length; first += PAGES_AT_ONCE) {
        signal.throwIfAborted();
        await extract(records.slice(first, first + PAGES_AT_ONCE));
      }
    },
  });
  return withThreads(stage, extraction.stop);
};
