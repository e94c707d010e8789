import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";
import { newsPage, paragraphs, sentences } from "../domain/articles/pages.ts";

const newFolder = temporaryFolders();
const PAGE = newsPage({
  head: '<link rel="canonical" href="/wall">',
  body: `${paragraphs(3)}<p class="x">Left out, as asked.`,
});

test("each input has its line, in order, whether or not it can be read", async () => {
  const { origin } = await scriptedServer((request, response) => {
    if (request.url === "/page") response.end(PAGE);
    else response.writeHead(403).end(request.url === "/guarded" ? "<title>Just a moment...</title>" : PAGE);
  });
  const file = join(newFolder(), "page.html.gz");
  writeFileSync(file, gzipSync(PAGE));
  const inputs = [file, "missing.html", "-", `${origin}/page`, `${origin}/guarded`, `${origin}/refused`];
  const args = ["extract", "--url", "https://example.org/a", "--exclude", ".x", ...inputs];
  const { code, stdout, stderr } = await runCli(args, {}, { input: PAGE });

  const article = {
    title: "Sea wall delayed again",
    author: null,
    published_at: null,
    language: "en",
    canonical_url: "https://example.org/wall",
    text: sentences(3).join("\n\n"),
  };
  const lines = stdout.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    article,
    { text: null, reason: "unreadable" },
    article,
    article,
    { title: null, text: null, reason: "bot_challenge" },
    { text: null, reason: "unreadable", message: "The server answered 403." },
  ]);
  expect(stderr).toMatch(/missing\.html: There is no such file.*\n.*guarded: .*check for bots/);
  expect(code).toBe(1);
});

test("a bad selector is refused before any page is read", async () => {
  const { code, stdout, stderr } = await runCli(["extract", "--select", "p[", "missing.html"], {});
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain("This is not a CSS selector");
});
