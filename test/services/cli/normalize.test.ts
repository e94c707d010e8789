import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";
import { rss } from "../domain/feed/documents.ts";

const newFolder = temporaryFolders();
const FEED = rss(["<link>/a</link><title>Café</title>"]);
const itemsIn = (stdout: string) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

function saved(name: string, content: string | Buffer): string {
  const path = join(newFolder(), name);
  writeFileSync(path, content);
  return path;
}

test("source ids count up over the inputs, and one that is no feed does not stop the rest", async () => {
  const inputs = [
    saved("a.xml", FEED),
    saved("page.html", "<html></html>"),
    "missing.xml",
    "-",
    saved("b.gz", gzipSync(FEED)),
  ];
  const args = ["normalize", "--source-id", "7", "--url", "https://example.com/feed", ...inputs];
  const { code, stdout, stderr } = await runCli(args, {}, { input: FEED });
  expect(itemsIn(stdout)).toMatchObject([7, 10, 11].map((id) => ({ source_id: id, url: "https://example.com/a" })));
  expect(stderr).toMatch(/page\.html: The document is an HTML page.*\n.*missing\.xml: There is no such file/);
  expect(code).toBe(1);
});

test("reading a file loads none of the packages that would slow its start", async () => {
  const { stderr } = await runCli(["normalize", "-"], { NODE_DEBUG: "esm" }, { input: FEED });
  const loaded = new Set(stderr.match(/(?<=node_modules\/)[\w-]+/g));
  expect(loaded).toContain("commander");
  expect(["zod", "avsc", "pg", "kafkajs", "undici", "pino"].filter((name) => loaded.has(name))).toEqual([]);
});

test("a typed address is trusted, and its final URL and charset are used", async () => {
  const { origin } = await scriptedServer((request, response) => {
    if (request.url === "/old") return response.writeHead(301, { location: "/new/feed" }).end();
    const body = Buffer.from(FEED.replace("/a", "a"), "latin1");
    response.writeHead(200, { "content-type": "text/xml; charset=iso-8859-1" }).end(body);
  });
  const { code, stdout, stderr } = await runCli(["normalize", `${origin}/old`]);
  expect(itemsIn(stdout)).toMatchObject([{ title: "Café", url: `${origin}/new/a` }]);
  expect([code, stderr]).toEqual([0, ""]);
});

test("a failed request is reported without the address's secrets", async () => {
  const { origin } = await scriptedServer((_, response) => response.writeHead(404).end(FEED));
  const result = await runCli(["normalize", `${origin.replace("//", "//jo:secret@")}/feed?token=secret`]);
  expect(result).toEqual({ code: 1, stdout: "", stderr: `freshet: ${origin}/feed: The server answered 404.\n` });
});

test("a cut or wrongly encoded document gives its items and a warning", async () => {
  const { code, stdout, stderr } = await runCli(
    ["normalize", "-"],
    {},
    { input: Buffer.from(FEED.slice(0, -9), "latin1") },
  );
  expect(itemsIn(stdout)).toHaveLength(1);
  expect(stderr).toMatch(/cut off.*\n.*not UTF-8 and declares no other encoding/);
  expect(code).toBe(0);
});
