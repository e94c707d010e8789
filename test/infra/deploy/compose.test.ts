import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { SETTING_GROUPS } from "../../../infra/runtime/settings/index.ts";
import { SERVICE_NAMES } from "../../../services/cli/wiring/services.ts";

test("the compose file runs every service, with settings that exist", () => {
  const compose = readFileSync(packageFile("infra/deploy/compose.yaml"), "utf8");
  expect(compose.match(/(?<=\[serve, )\w+/g)!.sort()).toEqual([...SERVICE_NAMES].sort());
  const variables = compose.slice(0, compose.indexOf("x-service:")).match(/(?<=^ {4})[A-Z_]+(?=:)/gm)!;
  expect(Object.values(SETTING_GROUPS).flatMap(Object.keys)).toEqual(expect.arrayContaining(variables));
});
