import { expect, test } from "vitest";
import { BLANK_RULE } from "../../../../services/api/routes/rules/input.ts";
import { ruleWithTagRenamed, tagsOfRule } from "../../../../services/domain/tags/rules.ts";

test.each([
  ["coast tag:Coast", "shore", "coast tag:shore"],
  ["😀 dam  -TAG:(coast OR coastal OR title:coast)", "shore", "😀 dam  -TAG:(shore OR coastal OR title:coast)"],
  ['tag:“ coast ”dam "tag:coast"', "shore", 'tag:shore dam "tag:coast"'],
  ["(dam tag:coast)\nOR weir", "sea (north) $&", '(dam tag:"sea (north) $&")\nOR weir'],
  ["dam tag:coast", "OR", 'dam tag:"OR"'],
])("in %j, coast becomes %j", (query, to, expected) => {
  const renamed = ruleWithTagRenamed({ ...BLANK_RULE, query }, "coast", to)!;
  expect(renamed.query).toBe(expected);
  expect(tagsOfRule(renamed)).toContain(to);
});

test("a name that no query can hold is refused only where a query needs it", () => {
  expect(ruleWithTagRenamed({ ...BLANK_RULE, query: "dam tag:coast" }, "coast", '12"')).toBeNull();
  expect(ruleWithTagRenamed({ ...BLANK_RULE, query: "dam", tags: ["coast"] }, "coast", '12"')?.tags).toEqual(['12"']);
});
