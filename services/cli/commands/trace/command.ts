import type { Command } from "commander";
import type { Trace } from "../../../api/routes/trace/routes.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain } from "../../plain.ts";
import { elapsedLabel } from "./elapsed.ts";

const TIME_WIDTH = "2026-01-01T00:00:00.000Z".length;

/** Not a table, which would cut a long error short. */
function traceLines({ id, source_id, external_id, title, steps }: Wire<Trace>): string[] {
  const lines = steps.flatMap(({ revision, step, at, elapsed_ms, detail }, index) => [
    ...(revision === steps[index - 1]?.revision ? [] : ["", `Revision ${revision}`]),
    `  ${(at ?? "").padEnd(TIME_WIDTH)} ${elapsedLabel(elapsed_ms).padStart(10)}  ${step.replace("_", " ").padEnd(9)}  ${detail}`,
  ]);
  return [`Item ${id} of source ${source_id}: ${title ?? external_id}`, ...lines];
}

export function define(command: Command): void {
  withCommonOptions(command)
    .argument("<item>", "the item's id, as `search` and `alerts` show it", wholeNumber)
    .option("--revision <number>", "only this revision", wholeNumber)
    .action(async (id: number, options: CommonOptions & { revision?: number }) => {
      const { revision, json } = options;
      const trace = await connectApi(options).get<Wire<Trace>>(`/items/${id}/trace`, { revision });
      if (json) return printJson(trace);
      console.log(traceLines(trace).map(plain).join("\n"));
      if (revision === undefined && trace.steps[0]?.revision !== 1) console.log("\n--revision shows an earlier one.");
    });
}
