import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { Argument, Command } from "commander";
import { printTable } from "../../services/cli/output.ts";
import { startBenchServers } from "./servers.ts";

const names = readdirSync(new URL("cases", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const program = new Command("npm run bench --")
  .addArgument(new Argument("[case...]", "which to run (default: all)").choices(names))
  .option("--feeds <dir>", "a folder of real feeds, in place of generated ones")
  .option("--listings <tsv>", "a table of saved listing pages (file, url), in place of generated ones")
  .option("--pages <dir>", "a folder of real article pages, in place of generated ones")
  .option("--headlines <ndjson>", "headlines labelled by story (title, site, story), to score grouping")
  .option("--scale <factor>", "multiplies each case's size", Number, 1)
  .option("--miniflux <binary>", "a Miniflux to run beside freshet")
  .parse();

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
const servers = await startBenchServers();
try {
  for (const name of program.args.length > 0 ? program.args : names) {
    const { about, run } = await import(`./cases/${name}.ts`);
    console.log(`\n${name}: ${about}`);
    const rows = await run({ ...program.opts(), servers });
    const headings = new Set<string>(rows.flatMap(Object.keys));
    printTable(rows, Object.fromEntries([...headings].map((heading) => [heading, (row) => row[heading]])));
  }
} finally {
  await servers.stop();
}
process.exit();
