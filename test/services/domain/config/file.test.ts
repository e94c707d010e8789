// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a config file writes a variable.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readConfigFile, writeConfigFile } from "../../../../services/domain/config/file.ts";
import { createNamer } from "../../../../services/domain/config/values.ts";
import { createConcealer, expand } from "../../../../services/domain/config/variables.ts";

const pieces = fc.constantFrom(
  ..."$ { } ${A} $${ ~ null 1.10 no # : - << * & ' \" \\ \t \n \r \u0085 é 😀".split(" "),
  " ",
);
const text = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: "binary" }));

test("any text comes back from the file as it was", () => {
  const property = fc.property(text, fc.array(text), (name, tags) => {
    const file = writeConfigFile({ rules: [createConcealer()({ name, tags }, "rule", [])] });
    expect(expand(readConfigFile(file).rules![0] as any, { A: "a" }).values).toEqual({ name, tags });
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("no two names are the same", () => {
  const property = fc.property(fc.array(fc.constantFrom("a", "a_2", "a_3", "a_2_2")), (names) => {
    expect(new Set(names.map(createNamer((name, number) => `${name}_${number}`))).size).toBe(names.length);
  });
  fc.assert(property, { seed: 7 });
});

test("anchors share fields among entries", () => {
  expect(readConfigFile("x-slow: &slow {interval_seconds: 600}\nsources:\n- {url: a.example, <<: *slow}")).toEqual({
    sources: [{ url: "a.example", interval_seconds: "600" }],
  });
});

const doubling = Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`)}]`);

test.each([
  ["", "the input is empty"],
  ["- a.example", "should have the lists"],
  ["source: []", 'and has "source"'],
  ["rules:\n  Dams: {}", "rules: expected a list"],
  ["rules: []\nrules: []", "at line 2, column 1: duplicated"],
  ["rules:\n  - name: a\n    query:\u00a0b\n    tags: []", "Line 3 has a no-break space"],
  ["sources: &a [*a]", "too deeply nested"],
  [["x-0: &a0 text", ...doubling].join("\n"), "too large"],
])("%j is refused", (file, reason) => {
  expect(() => readConfigFile(file)).toThrow(reason);
});

test("a variable in the shell's other forms is refused, not taken as text", () => {
  expect(() => expand({ url: "${HOOK:-none}" }, {})).toThrow("url: write a variable as");
  expect(() => expand({ url: "${constructor}" }, {})).toThrow("set constructor");
});
