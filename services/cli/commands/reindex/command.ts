import progress from "cli-progress";
import type { Command } from "commander";
import type { Database } from "../../../../db/database.ts";
import { countLiveItems } from "../../../../db/rebuild/derived.ts";
import { beginRebuild, tenantsWithItems } from "../../../../db/search/rebuild.ts";
import { tendIndex, tendToTheEnd } from "../../../../db/search/upkeep.ts";
import { counted } from "../../counted.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { withDatabase } from "../../wiring/database.ts";

async function reindex(db: Database): Promise<number> {
  const tenants = await tenantsWithItems(db);
  // All are begun first, so that a sink finishes them if this process ends.
  for (const tenantId of tenants) await db.transaction((tx) => beginRebuild(tx, tenantId));
  const items = await countLiveItems(db);
  const bar = new progress.SingleBar(
    { format: "Indexing {bar} {percentage}%", clearOnComplete: true },
    progress.Presets.shades_classic,
  );
  bar.start(items, 0);
  try {
    for (const tenantId of tenants) {
      const step = () => db.transaction((tx) => tendIndex(tx, tenantId, "wait"));
      for await (const count of tendToTheEnd(step)) bar.increment(count);
    }
  } finally {
    bar.stop();
  }
  return items;
}

export function define(command: Command): void {
  withCommonOptions(command).action(async (options: CommonOptions) => {
    const items = await withDatabase(options, reindex);
    if (options.json) printJson({ items });
    else console.log(`Rebuilt the search index of ${counted(items, "item")}.`);
  });
}
