import fc from "fast-check";
import type { Details, Entry, Item } from "../../schemas/item.ts";

export function entryWith(fields: Partial<Item> & Partial<Details>): Entry {
  const { text = null, categories = [], enclosures = [], language = null, structured = null, ...item } = fields;
  const blank = { title: null, url: null, author: null, summary: null, thumbnail_url: null, published_at: null };
  return {
    item: { source_id: 1, external_id: "a", kind: "article", ...blank, ...item },
    details: { text, categories, enclosures, language, structured },
  };
}

// Few words, so that random queries often match, and awkward ones, so that every branch of the tokenizer is met.
const WORDS =
  `a an to ton tide tides Tidewater TIDEWATERS tidewatering café cafe Straße İzmit C C++ C# .NET net #1 $5 50%
  Disney+ Wi-Fi wifi ti-des tiding city cities Häuser haus R&D it's река Реки 洪水 洪 水 南部洪水预警 東京都 京都 น้ำท่วม เตือนน้ำท่วมวันนี้ 홍수 홍수가 🌊 𐐀𐐁 बाढ़`.split(
    /\s+/,
  );
const PREFIXES = "to* ti* tid* tide* tidew* tidewa* tidewate* tidewateri* CAF* str* рек* 洪* 東* 홍* 𐐀𐐁*".split(" ");

const word = fc.constantFrom(...WORDS);
const prefix = fc.constantFrom(...PREFIXES);
const sentence = (maxLength: number) =>
  fc
    .array(fc.tuple(word, fc.constantFrom(" ", " ", " ", ", ", "", "-")), { maxLength, size: "max" })
    .map((parts) => parts.flat().join(""));

export const randomEntry = fc
  .record({
    title: sentence(4),
    summary: sentence(6),
    text: fc.option(sentence(20)),
    author: fc.option(sentence(2)),
    categories: fc.array(sentence(2), { maxLength: 2 }),
    language: fc.constantFrom(null, "en-US", "de"),
    url: fc.constantFrom(null, "https://tide.example/a", "https://www.news.tide.example/b", "http://ton.example/"),
  })
  .map(entryWith);

const phrase = fc.tuple(word, fc.oneof(word, prefix)).map((words) => `"${words.join(" ")}"`);
const OTHERS = String.raw`url:/a url:NEWS.tide url:ton.example/ language:en language:de tag:coast tag:inland case:Tidewater
  case:CAF* /idew/ /IDEW/i /[A-Z]{3}/ /\d0%/ /e,.t/ /(caf|str)[ea]/i /n-tid/ /рек/i title:/[[:upper:]]\w/ /C\+{2}|Wi-?Fi/`;
const near = fc
  .tuple(word, fc.nat(3), fc.oneof(word, prefix, phrase))
  .map(([a, words, b]) => `(${a} NEAR/${words} ${b})`);
const term = fc.oneof(
  fc.oneof(fc.constantFrom(...OTHERS.split(/\s+/)), near),
  fc
    .tuple(fc.constantFrom("", "", "", "title:", "author:", "category:"), fc.oneof(word, prefix, phrase))
    .map((parts) => parts.join("")),
  fc.oneof(word, prefix, phrase, fc.constantFrom("site:tide.example", "site:news.tide.example", "site:example")),
);

export const randomQuery = fc.letrec<{ query: string }>((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    term,
    fc
      .tuple(tie("query"), fc.constantFrom(" ", " OR ", " OR ", " NOT "), tie("query"))
      .map((parts) => `(${parts.join("")})`),
  ),
})).query;
