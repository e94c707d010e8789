import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { startPipeline } from "../../support/pipeline.ts";

const rules = readFileSync(packageFile("infra/deploy/prometheus-rules.yml"), "utf8");
const manual = readFileSync(packageFile("docs/operations.md"), "utf8");

function promtool(args, input?) {
  const { status, stdout, stderr, error } = spawnSync("promtool", args, { input, encoding: "utf8" });
  expect(status, `${error ?? ""}${stdout}${stderr}`).toBe(0);
}

test("promtool accepts the rules, which fire when they should", () => {
  promtool(["check", "config", packageFile("infra/deploy/prometheus.yml")]);
  promtool(["test", "rules", packageFile("test/infra/deploy/prometheus-cases.yml")]);
});

test("the manual says what to do for each alarm", () => {
  const alarms = rules.match(/(?<=alert: )\w+/g)!;
  expect(alarms.filter((alarm) => !manual.includes(`| \`${alarm}\` |`))).toEqual([]);
});

test("the metrics pass promtool's lint, are documented, and include all that the rules read", async () => {
  const pipeline = await startPipeline();
  onTestFinished(pipeline.stop);
  const { body } = await pipeline.api("GET", "/metrics", undefined, { key: null });
  promtool(["check", "metrics"], body);

  const served = body.match(/(?<=# TYPE )freshet_\w+/g);
  expect(served).toEqual(expect.arrayContaining(rules.match(/freshet_\w+/g)!));
  expect(served.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  expect(body).toMatch(/^freshet_database_up 1$/m);
});
