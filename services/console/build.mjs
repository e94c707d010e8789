import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = "dist/console";

const { metafile, outputFiles } = await build({
  entryPoints: ["main.tsx", "styles/main.css", "index.html", "icon.svg"].map((name) => `services/console/${name}`),
  entryNames: "[name]",
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  metafile: true,
  write: false,
});

// The bundle holds other people's code, so their licences ship beside it.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = [...new Set(packages)].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, name), "utf8")}`),
);
const licenceFile = { path: join(outdir, "licences.txt"), contents: Buffer.from(licences.join("\n\n----------\n\n")) };

// An unchanged file is left alone: it keeps its ETag, and a running server never reads half of it.
mkdirSync(outdir, { recursive: true });
for (const { path, contents } of [...outputFiles, licenceFile]) {
  if (!existsSync(path) || !readFileSync(path).equals(contents)) writeFileSync(path, contents);
}
