import { expect, test } from "vitest";
import { dateOfCopies, gistOf, UNDATED } from "../../../../services/domain/erasure/resemblance.ts";

const DATE = "2026-03-01T08:00:00Z";
const content = (fields, enclosures: any[] = []) => ({
  item: { title: "Backup failed", summary: null, url: null, published_at: null, ...fields },
  details: { enclosures },
});

test.each([
  [{ published_at: DATE, summary: "Disk full" }, DATE],
  [{ published_at: DATE, url: "https://example.com/2026/weir?s=1" }, DATE],
  [{ summary: "Disk full", url: "https://example.com/2026/weir?s=1" }, UNDATED],
  [{ summary: "Disk full", url: "https://example.com/status" }, null],
  [{ published_at: DATE, url: "https://example.com/v2/view.php?id=5" }, null],
  [{ published_at: DATE }, null],
])("a mark for %j bars copies dated %s", (fields, date) => expect(dateOfCopies(content(fields))).toBe(date));

test("a gist leaves out the date and the queries, and nothing else", () => {
  const gist = (url, file, published_at?) => gistOf(content({ url, published_at }, [{ url: file }]));
  const first = gist("https://example.com/a?s=1#x", "https://example.com/1.mp3?s=1");
  expect(gist("https://example.com/a?s=2#x", "https://example.com/1.mp3?s=2", DATE)).toBe(first);
  expect(gist("https://example.com/a?s=1#y", "https://example.com/1.mp3?s=1")).not.toBe(first);
  expect(gist("https://example.com/a?s=1#x", "https://example.com/2.mp3?s=1")).not.toBe(first);
});
