// For `npm install -g GIT_URL`, npm prepares a temporary clone with an inner `npm install` that inherits --global. That
// replaces the package's folder, and the dependencies that were unpacked in it, with a link to the clone, which npm then
// deletes. So the folder has to be made again, with its dependencies, before npm unpacks the package into it.
import { copyFileSync, existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const MANIFESTS = ["package.json", "package-lock.json"];

/** Gives the folder if this is that inner install. It comes first, as npm may still be unpacking through the link. */
export function reclaimGlobalFolder(env = process.env) {
  if (!env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return undefined;
  const folder = join(env.npm_config_global_prefix, "lib/node_modules/freshet");
  if (!existsSync(folder) || realpathSync(folder) !== process.cwd()) return undefined;
  unlinkSync(folder);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function withManifestsIn(folder, install) {
  for (const name of MANIFESTS) copyFileSync(name, join(folder, name));
  install();
  for (const name of MANIFESTS) unlinkSync(join(folder, name));
}
