import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { generatedPages, pagesIn, type SavedPage } from "../extract/pages.ts";
import { score } from "../extract/score.ts";
import { pythonWith } from "../python.ts";

export const about = "Articles per CPU second, and how much of each is found: freshet beside trafilatura";

/** The extractors take turns by the batch, so that a change in the machine's speed touches them alike. */
const BATCH = 50;
/** V8 is still compiling during the first rounds, which a running service pays for only once. */
const WARM_UP_ROUNDS = 3;

type Batch = (SavedPage & { path: string })[];
type Extractor = (batch: Batch) => Promise<{ texts: (string | null)[]; seconds: number }>;

/** The built code, as users run it: tsx wraps each closure that it compiles. CPU time includes the collector's threads. */
async function freshet(): Promise<Extractor> {
  const { extractArticle } = await import("../../../dist/services/domain/articles/extract.js");
  return async (batch) => {
    const start = process.cpuUsage();
    const texts = batch.map(({ bytes }) => extractArticle({ bytes, url: null, contentType: null }).text);
    const { user, system } = process.cpuUsage(start);
    return { texts, seconds: (user + system) / 1e6 };
  };
}

function startTrafilatura() {
  const script = fileURLToPath(new URL("../extract/time-trafilatura.py", import.meta.url));
  const python = pythonWith("trafilatura", "2.4.0", "lxml_html_clean");
  const child = spawn(python, ["-W", "ignore", script], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const extractor =
    (fast: boolean): Extractor =>
    async (batch) => {
      child.stdin.write(`${JSON.stringify({ fast, paths: batch.map(({ path }) => path) })}\n`);
      return JSON.parse((await answers.next()).value);
    };
  return { extractor, stop: () => child.stdin.end() };
}

async function compare(pages: Batch, extractors: Record<string, Extractor>) {
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await extractors.freshet(pages);
  await extractors.trafilatura(pages.slice(0, BATCH / 5));
  const runs = Object.entries(extractors).map(([name, extract]) => ({ name, extract, texts: [] as any[], seconds: 0 }));
  for (let start = 0; start < pages.length; start += BATCH) {
    for (const run of runs) {
      const { texts, seconds } = await run.extract(pages.slice(start, start + BATCH));
      run.texts.push(...texts);
      run.seconds += seconds;
    }
  }
  const expected = pages.flatMap(({ text }) => text ?? []);
  return runs.map(({ name, texts, seconds }) => ({
    extractor: name,
    "pages/CPU s": Math.round(pages.length / seconds),
    "x trafilatura": (runs[1].seconds / seconds).toFixed(1),
    ...(expected.length === pages.length ? score(texts, expected) : {}),
  }));
}

export async function run({ pages, scale = 1 }: { pages?: string; scale?: number }) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  const peer = startTrafilatura();
  try {
    const saved = (pages ? pagesIn(pages) : generatedPages(Math.ceil(300 * scale))).map((page, index) => {
      const path = join(folder, `${index}.html`);
      writeFileSync(path, page.bytes);
      return { ...page, path };
    });
    return await compare(saved, {
      freshet: await freshet(),
      trafilatura: peer.extractor(false),
      "trafilatura, fast=True": peer.extractor(true),
    });
  } finally {
    peer.stop();
    rmSync(folder, { recursive: true });
  }
}
