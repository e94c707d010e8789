import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { startPipeline } from "../../support/pipeline.ts";

const rules = readFileSync(packageFile("infra/deploy/prometheus-rules.yml"), "utf8");
const manual = readFileSync(packageFile("docs/operations.md"), "utf8");

test("the manual says what to do for each alarm", () => {
  const alarms = rules.match(/(?<=alert: )\w+/g)!;
  expect(alarms.filter((alarm) => !manual.includes(`| \`${alarm}\` |`))).toEqual([]);
});

test("the metrics are documented, and include all that the rules read", async () => {
  const pipeline = await startPipeline();
  onTestFinished(pipeline.stop);
  const { body } = await pipeline.api("GET", "/metrics", undefined, { key: null });

  const served = body.match(/(?<=# TYPE )freshet_\w+/g);
  expect(served).toEqual(expect.arrayContaining(rules.match(/freshet_\w+/g)!));
  expect(served.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  expect(body).toMatch(/^freshet_database_up 1$/m);
});
