import { fileURLToPath } from "node:url";

// The compiled module is one folder deeper, in dist/.
const root = new URL(import.meta.url.endsWith(".ts") ? "../../" : "../../../", import.meta.url);

/** The absolute path of a file that ships with the package, whether we run from the source or from dist/. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(relativePath, root));
}
