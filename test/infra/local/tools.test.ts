import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { condaPrefixes, install, type Requirement } from "../../../infra/local/install.ts";
import { findJava } from "../../../infra/local/tools.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const requirement: Requirement = {
  label: "Example 2",
  conda: ["example", "2.1"],
  system: { brew: [], "apt-get": ["example-2"], dnf: [], pacman: [], apk: [] },
};
let bin: string;

function program(folder: string, name: string, script: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

beforeEach(() => {
  bin = newFolder();
  vi.stubEnv("PATH", bin);
  vi.stubEnv("XDG_CACHE_HOME", newFolder());
  for (const name of ["MAMBA_EXE", "CONDA_EXE", "JAVA_HOME"]) vi.stubEnv(name, undefined);
  vi.spyOn(console, "error").mockImplementation(() => {});
});
afterEach(() => vi.unstubAllEnvs());

test("a Java that is too old is passed over", async () => {
  const says = (version: string) => `echo "java.specification.version = ${version}"; echo "java.home = /jdk${version}"`;
  const old = newFolder();
  program(join(old, "bin"), "java", says("1.8"));
  vi.stubEnv("JAVA_HOME", old);
  program(bin, "java", says("21"));
  expect(await findJava()).toBe("/jdk21/bin/java");
});

test("a conda client installs the pinned version from conda-forge, once", async () => {
  program(bin, "micromamba", `/bin/mkdir "$4"; echo "$@" >> "${bin}/calls"`);
  await Promise.all([install(requirement), install(requirement)]);
  const prefix = join(process.env.XDG_CACHE_HOME!, "freshet/conda/example-2.1");
  expect(readFileSync(join(bin, "calls"), "utf8")).toBe(
    `create --yes --prefix ${prefix} --override-channels --channel conda-forge example=2.1\n`,
  );
  expect(condaPrefixes()).toContain(prefix);
});

test("an install that failed half way is not used", async () => {
  program(bin, "micromamba", `/bin/mkdir "$4"; exit 1`);
  await expect(install(requirement)).rejects.toThrow("micromamba failed (exit 1)");
  expect(condaPrefixes().join()).not.toContain("example");
});

test("with nobody to ask, the system's package manager is named and not run", async () => {
  program(bin, "apt-get", "exit 1");
  await expect(install(requirement)).rejects.toThrow(/needs Example 2.*\n.*apt-get install -y example-2$/);
});
