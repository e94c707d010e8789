import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();

test("it installs and builds only what is missing or stale", () => {
  const [checkout, bin] = [newFolder(), newFolder()];
  const write = (path: string, value: object) => {
    mkdirSync(dirname(join(checkout, path)), { recursive: true });
    writeFileSync(join(checkout, path), JSON.stringify(value));
  };
  const lock = (version: string) => write("package-lock.json", { packages: { "": {}, "node_modules/a": { version } } });
  const npm = `#!/bin/sh
echo "$1$npm_config_global" >> calls
if [ "$1" = ci ]; then mkdir -p node_modules/a; cp package-lock.json node_modules/.package-lock.json; else mkdir -p dist; fi`;
  writeFileSync(join(bin, "npm"), npm, { mode: 0o755 });
  cpSync(packageFile("infra/local/prepare.mjs"), join(checkout, "infra/local/prepare.mjs"));
  write("package.json", { engines: { node: ">=20.0" } });
  lock("1");
  const prepare = () => {
    const script = `: > calls && "${process.execPath}" infra/local/prepare.mjs && cat calls`;
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}`, npm_config_global: "true" };
    return execFileSync("sh", ["-c", script], { cwd: checkout, env, encoding: "utf8", stdio: "pipe" });
  };

  expect(prepare()).toBe("ci\nrun\n");
  expect(prepare()).toBe("");
  write("services/new.ts", {});
  expect(prepare()).toBe("run\n");
  rmSync(join(checkout, "dist"), { recursive: true });
  expect(prepare()).toBe("run\n");
  lock("2");
  expect(prepare()).toBe("ci\nrun\n");
});
