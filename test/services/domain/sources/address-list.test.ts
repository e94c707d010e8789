import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readAddressList } from "../../../../services/domain/sources/address-list.ts";

const address = "https://example.com/feed";

test.each([
  [`"Tides, daily", "${address}", "Coast"`, "Tides, daily"],
  [` "Tides, daily" ,${address},"Coast" `, "Tides, daily"],
  [`12" records,${address},Coast`, '12" records'],
  [`"Tides,${address},Coast`, '"Tides'],
  [`"Best" of the tides,${address},Coast`, '"Best" of the tides'],
  [`"Best" of the tides,"${address}",Coast`, '"Best" of the tides'],
  [`"Tides, daily",${address},Coast,"good" one`, "Tides, daily"],
  [`"Tides, daily",${address},Coast,"unclosed`, "Tides, daily"],
  [` "", ${address}, "Coast"`, null],
  [` """Best"" of, tides", ${address}, "Coast"`, '"Best" of, tides'],
])("a row that was typed keeps its columns, and leaves the next row alone: %s", (row, title) => {
  expect(readAddressList(["title,url,tags", row, "Ferry,example.org/feed,Sea"])).toEqual([
    { address, title, tags: ["Coast"] },
    { address: "example.org/feed", title: "Ferry", tags: ["Sea"] },
  ]);
});

test("a quoted address keeps its commas beside a cell with a stray quote", () => {
  expect(readAddressList([`"${address}?a=1,2","x" y`])).toMatchObject([{ address: `${address}?a=1,2` }]);
});

test("a file of one column may quote it, and its commas separate nothing", () => {
  const outlines = readAddressList(['"url"', '"example.com/?tags=a,b"', "example.org/?tags=c,d"]);
  expect(outlines.map((outline) => outline.address)).toEqual(["example.com/?tags=a,b", "example.org/?tags=c,d"]);
});

test("any title that a spreadsheet saves is read back", () => {
  const titles = fc.string({ unit: fc.constantFrom(...'a水 ,;\t"') }).map((text) => `T${text}`);
  const property = fc.property(titles, fc.constantFrom(",", ";", "\t"), fc.boolean(), (title, delimiter, quoted) => {
    const rows = [
      ["title", "url"],
      [title, address],
    ];
    const lines = stringify(rows, { delimiter, quoted }).split("\n");
    expect(readAddressList(lines)).toEqual([{ address, title: title.trim(), tags: [] }]);
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});
