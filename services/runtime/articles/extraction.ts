import type { Piscina } from "piscina";
import type { Service } from "../../../infra/runtime/service.ts";
import { threadsRunning } from "../../../infra/runtime/threads.ts";
import type { ArticleRecord, PageRecord, Position } from "../../../schemas/records.ts";
import { NO_DETAILS, type Selectors } from "../../domain/articles/article.ts";
import type { PageDocument } from "../../domain/html/page.ts";
import type { Extracted, ExtractionTask } from "./extraction-worker.ts";

export interface PageToRead {
  page: PageRecord;
  position: Position;
  selectors: Selectors;
}

export interface Extraction extends Service {
  /** Each page's article record, in order. */
  read(pages: PageToRead[]): Promise<ArticleRecord[]>;
  /** For a page that belongs to no item. */
  readOne(page: PageDocument & { url: string }, selectors: Selectors): Promise<Extracted>;
}

const PAGES_A_TASK = 16;
const IDLE_MS = 5 * 60_000;

/**
 * Reads pages in threads, so that a huge one stalls neither heartbeats nor the API. A thread starts with the first page
 * and ends when idle, so an installation without full text has none. Stopping abandons the pages under way.
 */
export function createExtraction(maxThreads: number): Extraction {
  let pool: Promise<Piscina<ExtractionTask[], Extracted[]>> | undefined;

  async function open() {
    const { Piscina } = await import("piscina");
    return new Piscina({
      ...threadsRunning("dist/services/runtime/articles/extraction-worker.js"),
      minThreads: 0,
      maxThreads,
      idleTimeout: IDLE_MS,
      resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 48 },
    });
  }

  async function extract(tasks: ExtractionTask[]): Promise<Extracted[]> {
    if (tasks.length === 0) return [];
    pool ??= open();
    const threads = await pool;
    const runs: Promise<Extracted[]>[] = [];
    for (let first = 0; first < tasks.length; first += PAGES_A_TASK)
      runs.push(threads.run(tasks.slice(first, first + PAGES_A_TASK)));
    return (await Promise.all(runs)).flat();
  }

  return {
    async read(pages) {
      const fetched = pages.filter(({ page }) => page.reason === null);
      const extracted = (await extract(fetched.map(({ page, selectors }) => ({ ...page, selectors })))).values();
      return pages.map(({ page: { content_type, compression, body, ...visit }, position }) => ({
        ...NO_DETAILS,
        text: null,
        replay: 0,
        page: null,
        ...visit,
        ...(visit.reason === null && { page: position, ...extracted.next().value }),
      }));
    },
    async readOne({ url, bytes, contentType }, selectors) {
      const body = Buffer.from(bytes);
      const task = { url, content_type: contentType ?? null, compression: "identity", body, selectors } as const;
      return (await extract([task]))[0] as Extracted;
    },
    stop: async () => (await pool)?.destroy(),
  };
}
