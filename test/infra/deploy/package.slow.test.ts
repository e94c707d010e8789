import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { COMMANDS } from "../../../services/cli/commands/index.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const manifest = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));

/** The packed package in a project of its own, with its declared dependencies and no others. */
function installPacked(project: string): string {
  const installed = join(project, "node_modules/freshet");
  mkdirSync(installed, { recursive: true });
  execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", project], {
    cwd: packageFile("."),
  });
  execFileSync("tar", ["-xzf", join(project, `freshet-${manifest.version}.tgz`), "--strip-components=1"], {
    cwd: installed,
  });
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(packageFile(`node_modules/${name}`), link);
  }
  return installed;
}

test("the package has every file that it opens, and its commands and library load outside the checkout", () => {
  const project = newFolder();
  const installed = installPacked(project);
  const scripts = readdirSync(join(installed, "dist"), { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith(".js"),
  );
  const opened = scripts.flatMap(
    (path) => readFileSync(join(installed, "dist", path), "utf8").match(/(?<=packageFile\(")[^"]+/g) ?? [],
  );
  expect(opened).toContain("db/migrations");
  expect(opened.filter((path) => !existsSync(join(installed, path)))).toEqual([]);

  writeFileSync(
    join(project, "use.mjs"),
    `import { readFeed } from "freshet";
    import { COMMANDS } from "./node_modules/freshet/dist/services/cli/commands/index.js";
    import { loadStage, SERVICE_NAMES } from "./node_modules/freshet/dist/services/cli/wiring/services.js";
    import "./node_modules/freshet/dist/services/api/service.js";
    for (const name of SERVICE_NAMES) if (name !== "api") await loadStage(name);
    const commands = await Promise.all(Object.values(COMMANDS).map(({ load }) => load()));
    const bytes = Buffer.from("<rss><channel><item><guid>a</guid></item></channel></rss>");
    console.log(commands.length, readFeed({ bytes, url: null, contentType: null }, { sourceId: 1 }).entries[0].item.external_id);`,
  );
  const node = (...args: string[]) => execFileSync(process.execPath, args, { cwd: project, encoding: "utf8" });
  expect(node("use.mjs")).toBe(`${Object.keys(COMMANDS).length} a\n`);
  expect(node(join(installed, manifest.bin.freshet), "--version")).toBe(`${manifest.version}\n`);
});
