import { execFileSync } from "node:child_process";
import { cpSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();

const NPM = `#!/bin/sh
echo "$1$npm_config_global" >> calls
case "$*" in *--prefix*) for last; do :; done; cd "$last";; esac
if [ "$1" = ci ]; then mkdir -p node_modules/a; cp package-lock.json node_modules/.package-lock.json; else mkdir -p dist; fi`;

function newCheckout() {
  const [checkout, bin] = [newFolder(), newFolder()];
  const write = (path: string, value: object) => {
    mkdirSync(dirname(join(checkout, path)), { recursive: true });
    writeFileSync(join(checkout, path), JSON.stringify(value));
  };
  const lock = (version: string) => write("package-lock.json", { packages: { "": {}, "node_modules/a": { version } } });
  writeFileSync(join(bin, "npm"), NPM, { mode: 0o755 });
  for (const path of ["infra/local/prepare.mjs", "infra/local/global-git-install.mjs"]) {
    cpSync(packageFile(path), join(checkout, path));
  }
  write("package.json", { engines: { node: ">=20.0" } });
  lock("1");
  const prepare = (variables = {}) => {
    const script = `: > calls && "${process.execPath}" infra/local/prepare.mjs && cat calls`;
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}`, npm_config_global: "true", ...variables };
    return execFileSync("sh", ["-c", script], { cwd: checkout, env, encoding: "utf8", stdio: "pipe" });
  };
  return { checkout, write, lock, prepare };
}

test("it installs and builds only what is missing or stale", () => {
  const { checkout, write, lock, prepare } = newCheckout();
  expect(prepare()).toBe("ci\nrun\n");
  expect(prepare()).toBe("");
  write("services/new.ts", {});
  expect(prepare()).toBe("run\n");
  rmSync(join(checkout, "dist"), { recursive: true });
  expect(prepare()).toBe("run\n");
  lock("2");
  expect(prepare()).toBe("ci\nrun\n");
});

test("a global link to the checkout stays, unless the checkout is npm's temporary clone of a git URL", () => {
  const { checkout, prepare } = newCheckout();
  const prefix = newFolder();
  const installed = join(prefix, "lib/node_modules/freshet");
  mkdirSync(dirname(installed), { recursive: true });
  symlinkSync(checkout, installed);

  prepare({ npm_config_global_prefix: prefix });
  expect(lstatSync(installed).isSymbolicLink()).toBe(true);

  prepare({ npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: "git+file:///clone" });
  expect(lstatSync(installed).isDirectory()).toBe(true);
  expect(readdirSync(installed)).toEqual(["node_modules"]);
  expect(readdirSync(join(installed, "node_modules"))).toContain("a");
});
