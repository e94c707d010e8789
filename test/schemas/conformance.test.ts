import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readFeed } from "../../services/library.ts";

const folder = new URL("../../schemas/conformance/", import.meta.url);
const inputs = readdirSync(folder).filter((name) => name.endsWith(".input"));

test.each(inputs)("%s gives its published items", (name) => {
  const document = {
    bytes: readFileSync(new URL(name, folder)),
    url: "https://example.com/feed.xml",
    contentType: null,
  };
  const lines = readFeed(document, { sourceId: 1 }).entries.map(({ item }) => `${JSON.stringify(item)}\n`);
  expect(lines.join("")).toBe(readFileSync(new URL(name.replace(".input", ".ndjson"), folder), "utf8"));
});
