import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { findProgram } from "../../support/programs.ts";

function promtool(args, input?) {
  const { status, stdout, stderr, error } = spawnSync(findProgram("promtool"), args, { input, encoding: "utf8" });
  expect(status, `${error ?? ""}${stdout}${stderr}`).toBe(0);
}

test("promtool accepts the rules, which fire when they should", () => {
  promtool(["check", "config", packageFile("infra/deploy/prometheus.yml")]);
  promtool(["test", "rules", packageFile("test/infra/deploy/prometheus-cases.yml")]);
});

test("the metrics pass promtool's lint", async () => {
  const pipeline = await startPipeline();
  onTestFinished(pipeline.stop);
  const { body } = await pipeline.api("GET", "/metrics", undefined, { key: null });
  expect(body).toContain("# TYPE freshet_");
  promtool(["check", "metrics"], body);
});
