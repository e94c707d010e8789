import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { packageFile, VERSION } from "../../../infra/runtime/package-root.ts";
import { SERVICE_NAMES } from "../../../services/cli/wiring/services.ts";

const read = (file): any => load(readFileSync(packageFile(`infra/deploy/helm/${file}`), "utf8"));

test("the chart runs every service of this version", () => {
  expect(Object.keys(read("values.yaml").services).sort()).toEqual([...SERVICE_NAMES].sort());
  expect(read("Chart.yaml").appVersion).toBe(VERSION);
});
