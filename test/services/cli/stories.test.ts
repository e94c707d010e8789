import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { entryWith } from "../../support/texts.ts";
import { TEXT, TITLE } from "../domain/stories/wire.ts";

const item = (source_id, title, summary: string | null = null) => entryWith({ source_id, title, summary }).item;
const linesOf = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

test("each item is printed with its story and its original, from a file as Windows saves it", async () => {
  const items = [
    item(1, TITLE, TEXT),
    { ...item(2, "Rates\u2028rise"), note: "kept" },
    item(3, "Eastwick must wait", `By Ann Lee ${TEXT}`),
    item(4, "Sea wall delayed by harbour board"),
    item(2, "Rates rise, edited"),
  ];
  const input = Buffer.from(`\ufeff${linesOf(items).replaceAll("\n", "\r\n")}\r\n`, "utf16le");
  const added = [[1], [2], [1, { source_id: 1, external_id: "a" }], [1], [2]];
  expect(await runCli(["stories", "group"], {}, { input })).toEqual({
    code: 0,
    stdout: linesOf(added.map(([story, copy_of = null], index) => ({ ...items[index], story, copy_of }))),
    stderr: "",
  });
});

test("a row that is no item is named, after the rows before it are printed", async () => {
  const input = `${linesOf([item(1, TITLE)])}\n[1]\n${linesOf([item(2, TITLE)])}`;
  expect(await runCli(["stories", "group", "-"], {}, { input })).toEqual({
    code: 1,
    stdout: linesOf([{ ...item(1, TITLE), story: 1, copy_of: null }]),
    stderr: "freshet: standard input: Row 3: expected one item as a JSON object, on one line.\n",
  });
});
