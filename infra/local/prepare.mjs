// Runs before `npm start`, `npm test`, `npm pack` and `npm install -g .`, so that each works in a fresh clone. It may
// use nothing but Node itself.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { reclaimGlobalFolder, withManifestsIn } from "./global-git-install.mjs";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));

const BUILD_INPUTS = ["package.json", "package-lock.json", "tsconfig.json", "schemas", "db", "infra", "services"];
const BUILD_STAMP = "dist/.built-from";

const OUTER_FLAGS = /^npm_config_(?:global|location|prefix|dry_run|package_lock)$/;
const CLEAN_INSTALL = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function checkPlatform() {
  if (process.platform === "win32") fail("On Windows, run freshet inside WSL.");
  const oldest = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
    fail(`freshet needs Node.js ${oldest} or later, and this is ${process.versions.node}.`);
  }
}

/** npm writes its own record of node_modules last, so an interrupted install has none. */
function isInstalled() {
  const record = "node_modules/.package-lock.json";
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, wanted]) => !path || wanted.optional || (installed[path]?.version === wanted.version && existsSync(path)),
  );
}

function describeFiles(path) {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return [`${path} ${stat?.size} ${stat?.mtimeMs}`];
  return readdirSync(path).flatMap((name) => (name === "node_modules" ? [] : describeFiles(join(path, name))));
}

function npm(doing, ...args) {
  console.error(`${doing}…`);
  // The npm that runs this script hands down its own flags, which are about some other installation.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_FLAGS.test(name)));
  // Standard output is left to the command that follows.
  const { status } = spawnSync("npm", args, { env, stdio: ["ignore", 2, 2] });
  if (status !== 0) fail(`"npm ${args.join(" ")}" failed.`);
}

checkPlatform();
const globalFolder = reclaimGlobalFolder();
if (!isInstalled()) {
  // The compiler is a development dependency, which NODE_ENV=production would leave out.
  npm("Installing packages", ...CLEAN_INSTALL, "--include=dev");
}
const sources = createHash("sha256").update(BUILD_INPUTS.flatMap(describeFiles).join("\n")).digest("hex");
if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, "utf8") !== sources) {
  npm("Building", "run", "--silent", "build");
  writeFileSync(BUILD_STAMP, sources);
}
if (globalFolder) {
  // The npm that runs this script asks for development dependencies, and --include would win over --omit.
  const options = ["--include=prod", "--omit=dev", "--prefix", globalFolder];
  withManifestsIn(globalFolder, () => npm("Installing packages", ...CLEAN_INSTALL, ...options));
}
