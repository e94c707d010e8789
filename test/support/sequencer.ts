import { readFileSync } from "node:fs";
import { BaseSequencer } from "vitest/node";

/** What a file uses, from the longest to run to the shortest. */
const SIGNS = [
  /runChaos|RELEASES|setUpConsole|startUp|setScene|whileRunning/,
  /startPipeline|createSandbox|runCli/,
  /^/,
];

/** Starts long files first, so that none is left to run alone. In a fresh clone vitest knows only the files' sizes. */
export class LongestFirst extends BaseSequencer {
  override async sort(files) {
    const ranked = (await super.sort(files)).map((file) => {
      const source = readFileSync(file.moduleId, "utf8");
      return { file, rank: SIGNS.findIndex((sign) => sign.test(source)) };
    });
    return ranked.sort((a, b) => a.rank - b.rank).map(({ file }) => file);
  }
}
