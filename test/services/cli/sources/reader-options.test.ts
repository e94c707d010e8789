import { expect, test } from "vitest";
import { readerOf } from "../../../../services/cli/commands/sources/reader-options.ts";

const present = { type: "page", items: "li", title: "h2", author: ".by" } as const;

test("a selector replaces only its own part of a reader", () => {
  expect(readerOf({ select: ["title=h3"] }, present)).toEqual({ ...present, title: "h3" });
  expect(readerOf({ page: true, items: "article" }, present)).toEqual({ ...present, items: "article" });
  expect(readerOf({ select: ["author="] }, present)).toEqual({ type: "page", items: "li", title: "h2" });
  expect(readerOf({ items: "li" }, { type: "page", declared: true })).toEqual({ type: "page", items: "li" });
});

test("a type of list alone, or another type, starts afresh", () => {
  expect(readerOf({ page: true }, present)).toEqual({ type: "page" });
  expect(readerOf({ jsonList: true, items: "posts" }, present)).toEqual({ type: "json", items: "posts" });
  expect(() => readerOf({ items: "li" }, null)).toThrow("--page or --json-list");
});
