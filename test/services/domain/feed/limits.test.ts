import { expect, test } from "vitest";
import { FEED_LIMITS } from "../../../../services/library.ts";
import { itemsOf, jsonFeed, read, refusalOf, rss } from "./documents.ts";

const declaring = (entities: string, title: string) =>
  rss([`<title>${title}</title>`]).replace("<rss", `<!DOCTYPE rss [${entities}]><rss`);

test("a DOCTYPE's own entities are expanded, and external ones are empty", () => {
  const entities = '<!ENTITY a "Ot&#116;er"><!ENTITY b "&a; news"><!ENTITY x SYSTEM "outside.txt">';
  expect(itemsOf(declaring(entities, "&b;&x;<![CDATA[ &b;]]>"))[0]!.title).toBe("Otter news &b;");
});

test("entities that multiply or refer to themselves are refused", () => {
  const levels = Array.from({ length: 12 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`);
  expect(refusalOf(declaring(`<!ENTITY e0 "ha">${levels.join("")}`, "&e12;"))?.code).toBe("entity_expansion");
  expect(refusalOf(declaring('<!ENTITY a "&a;">', "&a;"))?.code).toBe("entity_expansion");
});

test("size and nesting are limited", () => {
  expect(refusalOf(Buffer.alloc(FEED_LIMITS.documentBytes + 1))?.code).toBe("too_large");
  expect(refusalOf(rss([], "<item/>".repeat(FEED_LIMITS.entries + 1)))?.code).toBe("too_large");
  expect(refusalOf(rss(["<category/>".repeat(FEED_LIMITS.fields + 1)]))?.code).toBe("too_large");
  expect(refusalOf(rss([Array.from({ length: 100 }, (_, i) => `<t${i}>`).join("")]))?.code).toBe("too_deep");
  expect(refusalOf(jsonFeed([{ x: 0 }]).replace(":0", `:${"[".repeat(100)}`))?.code).toBe("too_deep");
});

test("markup in a body may nest to any depth", () => {
  const deep = `${"<div>".repeat(100_000)}Otter${"</div>".repeat(100_000)}`;
  expect(itemsOf(rss([`<description>${deep}</description>`]))[0]!.summary).toBe("Otter");
});

test("no entry comes to 3 MB", () => {
  const many = (element: (i: number) => string) => Array.from({ length: 200 }, (_, i) => element(i)).join("");
  const [entry] = read(
    rss([
      `<guid>1</guid><link>/${"a".repeat(9000)}</link><description>${"🌊 ".repeat(1_000_000)}</description>` +
        many((i) => `<category>${i}${"🌊".repeat(900)}</category>`) +
        many((i) => `<enclosure url="/${i}${"a".repeat(8100)}" type="${"🌊".repeat(900)}"/>`),
    ]),
  ).entries;
  expect(entry!.item.url).toBeNull();
  expect(entry!.details!.text).toMatch(/🌊$/);
  expect(Buffer.byteLength(JSON.stringify(entry))).toBeLessThan(3_000_000);
});

test("an article of 400,000 Han characters is kept whole, and so is the item after it", () => {
  const text = Array.from({ length: 200_000 }, (_, i) => String.fromCharCode(0x4e00 + (i % 20_000), 0x6c34)).join(" ");
  const { entries } = read(rss([`<guid>1</guid><description>${text}</description>`, "<guid>2</guid>"]));
  expect(entries.map(({ details }) => details?.text)).toEqual([text, undefined]);
});

test("a podcast of 26 MB and 3,000 episodes is read", () => {
  const notes = `<description><![CDATA[${"<p>Show notes.</p>".repeat(480)}]]></description>`;
  const document = rss(Array.from({ length: 3000 }, (_, i) => `<guid>${i}</guid>${notes}`));
  expect(document.length).toBeGreaterThan(26_000_000);
  const { entries } = read(document);
  expect(entries.map(({ details }) => details!.text!.length)).toEqual(Array(3000).fill(480 * 12 - 1));
});
