import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

function markdownFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return path.endsWith(".md") ? [path] : [];
    return ["node_modules", "dist", ".git"].includes(entry.name) ? [] : markdownFiles(path);
  });
}

const proseOf = (file) => readFileSync(file, "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");

/** As GitHub makes them from headings. */
function anchorsOf(file) {
  return [...proseOf(file).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function relativeLinksOf(file) {
  const links = proseOf(file)
    .replace(/`[^`\n]*`/g, "")
    .matchAll(/\]\(([^)\s]+)\)/g);
  return [...links]
    .filter(([, link]) => !/^[a-z]+:/.test(link))
    .map(([, link]) => {
      const [path, anchor] = link.split("#");
      return { from: relative(ROOT, file), link, target: path ? join(dirname(file), path) : file, anchor };
    });
}

const links = markdownFiles(ROOT).flatMap(relativeLinksOf);

test("each relative link leads to a file, and each anchor to a heading", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ from, link }) => `${from}: ${link}`)).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = links.filter(({ from }) => from === "README.md").map(({ target }) => target);
  expect(linked).toEqual(expect.arrayContaining(markdownFiles(join(ROOT, "docs"))));
});
