import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

/** The path of a file in freshet's own package, whether this module runs from the source or from the build. */
export function packageFile(relativePath: string): string {
  return join(dirname(require.resolve("freshet/package.json")), relativePath);
}

export const VERSION: string = require("freshet/package.json").version;
