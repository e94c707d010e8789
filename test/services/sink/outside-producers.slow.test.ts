import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { isDrained, startPipeline, until } from "../../support/pipeline.ts";
import { python } from "../../support/python.ts";
import { insertSource, revisionsOf } from "../../support/records.ts";

test("the Python example writes, edits and withdraws, with its own partitioner and each compression", async () => {
  const interpreter = await python(["confluent-kafka[avro]==2.14.0"]);
  const pipeline = await startPipeline({ services: ["api", "sink"] });
  onTestFinished(pipeline.stop);
  for (const compression of ["gzip", "snappy", "lz4", "zstd"]) {
    const source_id = await insertSource(pipeline.db, { type: "external" });
    const ids = [..."abcdef"];
    const lines = [
      ...ids.map((external_id) => ({
        source_id,
        external_id,
        kind: "post",
        title: "Été",
        summary: "flow ".repeat(90),
      })),
      { source_id, external_id: "a", kind: "post", title: "Edited" },
      { source_id, external_id: "a", withdrawn: true },
    ];
    const running = promisify(execFile)(interpreter, [packageFile("docs/examples/produce.py")], {
      env: { ...pipeline.env, SCHEMA_REGISTRY_URL: `${pipeline.httpUrl}/registry`, COMPRESSION: compression },
    });
    running.child.stdin!.end(lines.map((line) => JSON.stringify(line)).join("\n"));
    await running;
    await until(() => isDrained(pipeline.bus, "items", "sink"));
    const others = ids.slice(1).map((id) => `created ${id} Été`);
    expect(await revisionsOf(pipeline.db, source_id)).toEqual([
      "created a Été",
      "revised a Edited",
      "withdrawn a",
      ...others,
    ]);
  }
});
