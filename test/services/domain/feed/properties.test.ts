import fc from "fast-check";
import { expect, test } from "vitest";
import { ITEM_LIMITS, KINDS } from "../../../../schemas/item.ts";
import { conformEntry, parseDate } from "../../../../services/domain/feed/index.ts";
import { readItems } from "../../../../services/domain/feed/read-items.ts";
import { cleanText } from "../../../../services/domain/feed/text/clean.ts";
import { plainText } from "../../../../services/domain/feed/text/plain-text.ts";
import { webUrl } from "../../../../services/domain/feed/urls.ts";
import { attributesOf, rawValue } from "../../../../services/domain/feed/xml/attributes.ts";
import { startTagAt } from "../../../../services/domain/feed/xml/tags.ts";
import { atom, COMPLETE, idsOf, itemsOf, jsonFeed, read, refusalOf, rss } from "./documents.ts";

const settings = { seed: Number(process.env.FUZZ_SEED ?? 4), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const check = (property: fc.IRawProperty<any>) => fc.assert(property, settings);
const madeOf = (pieces: string, maxLength = 30) =>
  fc.array(fc.constantFrom(...pieces.split("|")), { maxLength, size: "max" }).map((parts) => parts.join(""));

const FIELDS = "title guid link description author name pubDate category media:group media:content enclosure".split(
  " ",
);
const TEXT_PIECES =
  "<|>|/>|</|<p>|</p>|<script>|<a href=|\"|'|=|&|&amp;|&lt;|&#0;|&#xD800;|&#x2003;|&nGt;|&#133;|;| |\n|\0|\x1b|\u0085|" +
  '\u2028|\ufeff|\u3000|é|🌊|a|https://example.com/|2025-07-15| url="/a.png"| type="xhtml"| xmlns="urn:x"| xml:base="//["|' +
  FIELDS.map((name) => `<${name}>|<${name}|</${name}>`).join("|");
const soup = madeOf(
  `${TEXT_PIECES}|<![CDATA[|]]>|<!--|-->|<?x|<item>|</item>|<entry>|</rss>|<at:deleted-entry|{|}|]|\\`,
);

const damaged = fc
  .tuple(
    fc.oneof(
      fc.array(soup).map((items) => rss(items)),
      fc.array(soup).map((entries) => atom(entries)),
      fc
        .array(
          fc.dictionary(
            fc.constantFrom("id", "title", "url", "content_html", "authors", "tags"),
            fc.oneof(soup, fc.jsonValue()),
          ),
        )
        .map((items) => jsonFeed(items)),
    ),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
    fc.option(fc.nat()),
  )
  .map(([document, edits, cut]) => {
    const bytes = Buffer.from(document);
    for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
    return cut !== null && cut % 3 === 0 ? bytes.subarray(0, cut % bytes.length) : bytes;
  });

function expectFrozen(item: any) {
  expect(Object.keys(item).join()).toBe(
    "source_id,external_id,title,url,author,summary,thumbnail_url,published_at,kind",
  );
  for (const [field, limit] of Object.entries(ITEM_LIMITS)) {
    if (item[field] === null && field !== "external_id") continue;
    expect([...item[field]].length).toBeLessThanOrEqual(limit);
    expect(item[field].isWellFormed()).toBe(true);
    expect(item[field]).not.toMatch(
      field === "external_id" ? /^$|^\s|\s$|(?![\t\r\n])\p{Cc}/u : /^$|^\s|\s$|\s\s|\p{Cc}/u,
    );
  }
  for (const url of [item.url, item.thumbnail_url].filter(Boolean)) expect(new URL(url).href).toBe(url);
  if (item.published_at)
    expect(new Date(item.published_at).toISOString()).toBe(item.published_at.replace("Z", ".000Z"));
  expect(KINDS).toContain(item.kind);
}

test("any bytes give frozen items with distinct ids, or a typed error", () => {
  check(
    fc.property(fc.oneof({ arbitrary: damaged, weight: 9 }, { arbitrary: fc.uint8Array(), weight: 1 }), (bytes) => {
      if (refusalOf(Buffer.from(bytes))) return;
      const reading = read(Buffer.from(bytes));
      for (const entry of reading.entries) {
        expectFrozen(entry.item);
        expect(conformEntry(entry)).toEqual({ item: entry.item, details: entry.details });
      }
      expect(new Set(idsOf(reading)).size).toBe(reading.entries.length);
      if (!reading.cutOff) expect(read(Buffer.from(bytes), reading.fingerprints).entries).toEqual([]);
    }),
  );
});

test("a broken entry hides no other", () => {
  check(
    fc.property(fc.array(madeOf(`${TEXT_PIECES}|<![CDATA[|<!--`)), (bodies) => {
      const document = rss(bodies.map((body, i) => `<atom:id>${i}</atom:id>${body}`));
      expect(idsOf(read(document))).toEqual(bodies.map((_, i) => `${i}`));
    }),
  );
});

const optional = (name: string, ...values: string[]) =>
  fc.constantFrom("", ...values.map((v) => `<${name}>${v}</${name}>`));
const content = fc.tuple(
  optional("link", "/", "/a", "/b"),
  optional("title", "One", "Two"),
  optional("description", "x", "y"),
  optional("pubDate", "2025-07-01", "2025-07-02"),
);
const clashing = fc.array(
  fc.tuple(optional("guid", "g", "h"), content).map((parts) => parts.flat().join("")),
  { maxLength: 6 },
);

test("reordering entries changes no id", () => {
  const orders = clashing.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  check(
    fc.property(orders, ([one, other]) => {
      expect(idsOf(read(rss(other))).sort()).toEqual(idsOf(read(rss(one))).sort());
    }),
  );
});

test("reading only the items gives those of a first reading", async () => {
  const deleting = (id) => `<at:deleted-entry xmlns:at="http://purl.org/atompub/tombstones/1.0" ref="${id}"/>`;
  const disputed = fc.tuple(clashing, fc.constantFrom("", deleting("g")), fc.nat()).map(([entries, head, pick]) => {
    // One entry claims an id that freshet gave to another.
    const given = idsOf(read(rss(entries)));
    return Buffer.from(rss([...entries, `<guid>${given[pick % given.length]}</guid>`], head));
  });
  await check(
    fc.asyncProperty(fc.oneof(damaged, disputed), async (bytes) => {
      if (refusalOf(bytes)) return;
      const { entries, cutOff, feed } = read(bytes, undefined, { url: null });
      expect(await readItems({ bytes, url: null, contentType: null }, 1)).toEqual({
        items: entries.map(({ item }) => item),
        cutOff,
        encodingFault: feed.encoding_fault,
      });
    }),
  );
});

test("plain attributes are read as the XML parser reads them", () => {
  const value = madeOf("a| |\t|\n|\r|=|'|>|/|&amp;|\xa0| url=", 5);
  const name = fc.constantFrom("url", "type", "a:b", "constructor", "prototype");
  const written = fc.array(fc.tuple(fc.constantFrom(" ", "\n\t", "\r\n "), name, value));
  const valuesIn = (text: string) =>
    ["url", "type", "a:b"].map((wanted) => rawValue(attributesOf(startTagAt(`<e${text}/>`, 0)!), wanted));
  check(
    fc.property(written, (parts) => {
      const text = parts.map(([space, name, value]) => `${space}${name}="${value}"`).join("");
      expect(valuesIn(text)).toEqual(valuesIn(`${text} odd='1'`));
    }),
  );
});

/** Applies each poll's changes to a table, and compares it with what `whole` says the document holds. */
function expectFold(documents: string[], whole: (document: string, known?: Uint8Array) => object[]) {
  const table = new Map();
  let known: Uint8Array | undefined;
  for (const document of documents) {
    const reading = read(document, known);
    for (const { item } of reading.entries) table.set(item.external_id, item);
    for (const id of reading.withdrawn) table.delete(id);
    if (!reading.cutOff) expect(new Set(table.values())).toEqual(new Set(whole(document, known)));
    known = reading.fingerprints;
  }
}

const snapshots = (entries: fc.Arbitrary<string[]>) =>
  fc.array(
    fc
      .tuple(entries, optional("dc:creator", "Jo"), fc.constantFrom(undefined, undefined, -20))
      .map(([items, author, end]) => rss(items, COMPLETE + author).slice(0, end)),
    { maxLength: 6 },
  );

test("the changes add up to what a first reading gives", () => {
  const distinct = fc
    .uniqueArray(fc.tuple(fc.nat(4), content), { selector: ([id]) => id })
    .map((entries) => entries.map(([id, parts]) => `<guid>${id}</guid>${parts.join("")}`));
  check(fc.property(snapshots(distinct), (documents) => expectFold(documents, (document) => itemsOf(document))));
});

test("where ids clash, the changes add up to what a full reading with the same history gives", () => {
  const full = (document: string, known?: Uint8Array) =>
    read(document, known, { all: true }).entries.map(({ item }) => item);
  check(fc.property(snapshots(clashing), (documents) => expectFold(documents, full)));
});

test("the short cuts agree with the long ways", () => {
  const address = madeOf("a|b.|.|..|/|/|-|0|9|xn--|%2e|%|?|#|@|:|'|^|A|~|\\|0x", 10).map((rest) => `https://${rest}`);
  check(
    fc.property(address, address, (a, b) => {
      for (const url of [a, `https://a.example/${b.slice(8)}`]) expect(webUrl(url)).toBe(URL.parse(url)?.href ?? null);
    }),
  );
  const characters = fc.array(
    fc.oneof(fc.nat(0xff), fc.integer({ min: 0x1680, max: 0x3001 }), fc.integer({ min: 0xfef0, max: 0xffff })),
  );
  check(
    fc.property(characters, (codes) => {
      const text = String.fromCharCode(...codes).replace(/[<&]/g, "");
      expect(plainText(text, "html")).toBe(cleanText(text));
    }),
  );
  check(
    fc.property(fc.date({ min: new Date(1000), max: new Date(4e12), noInvalidDate: true }), (date) => {
      const expected = date.toISOString().replace(/\.\d+/, "");
      for (const written of [date.toISOString(), date.toUTCString(), date.toUTCString().toLowerCase()])
        expect(parseDate(written)).toBe(expected);
    }),
  );
});
