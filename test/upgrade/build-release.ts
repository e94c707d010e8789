import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { cacheFolder } from "../../infra/local/folders.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

const NPM_FLAGS = ["--ignore-scripts", "--no-audit", "--no-fund"];

function run(cwd, command, ...args) {
  return promisify(execFile)(command, args, { cwd }).catch((error) => {
    // The compiler reports on standard output, which the message leaves out.
    throw new Error(`${error.message}\n${error.stdout ?? ""}`);
  });
}

/** The folder of a release, taken from git's history and built with its own packages. It is built once. */
export async function buildRelease({ version, commit }) {
  // Before the cache is looked at, so that a clone passes or fails alike on every machine.
  await run(PROJECT, "git", "cat-file", "-e", `${commit}^{commit}`).catch((cause) => {
    throw new Error(
      `The upgrade test builds release ${version} from commit ${commit}, which git cannot find here. ` +
        "Run it in a clone with the whole history; `git fetch --unshallow` completes a shallow one.",
      { cause },
    );
  });

  const releases = join(cacheFolder(), "releases");
  // Some packages are native code.
  const built = join(releases, `${commit}-${process.platform}-${process.arch}`);
  if (existsSync(built)) return built;

  // A build gets its name only once it is whole, so one that failed or was killed is never used.
  mkdirSync(releases, { recursive: true });
  const draft = mkdtempSync(join(releases, "draft-"));
  try {
    await run(PROJECT, "git", "archive", "--output", join(draft, "source.tar"), commit);
    await run(draft, "tar", "-xf", "source.tar");
    await run(draft, "npm", "ci", "--include=dev", ...NPM_FLAGS);
    await run(draft, "npm", "run", "build");
    await run(draft, "npm", "prune", "--omit=dev", ...NPM_FLAGS);
    renameSync(draft, built);
  } catch (error) {
    // Another run may have finished the same build first.
    if (!existsSync(built)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return built;
}
