import fc from "fast-check";
import { expect, it } from "vitest";
import { Document } from "../../../../services/domain/query/document.ts";
import { highlight } from "../../../../services/domain/query/highlight.ts";
import { matches } from "../../../../services/domain/query/match.ts";
import { parseQuery } from "../../../../services/domain/query/parse.ts";
import { confirmer } from "../../../../services/domain/search/confirm.ts";
import { entryWith, randomEntry, randomQuery } from "../../../support/texts.ts";

it("decides a long item by part of its text just as by the whole", () => {
  const padding = fc.integer({ min: 60, max: 200 }).map((words) => " calm".repeat(words));
  const text = fc
    .array(fc.tuple(randomEntry, padding), { minLength: 4, maxLength: 6 })
    .map((parts) => parts.map(([{ item }, calm]) => item.summary + calm).join(""));
  fc.assert(
    fc.property(randomQuery.map(parseQuery), text, (query, text) => {
      const entry = entryWith({ text });
      expect(confirmer(query)(entry) !== null).toBe(matches(query, new Document(entry)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("keeps enough of the text for the same excerpt", () => {
  const entry = entryWith({ text: `${"Calm water. ".repeat(500)}A flood came. ${"More rain. ".repeat(500)}` });
  const query = parseQuery("flood");
  const document = confirmer(query)(entry);
  expect(document.tokens("text").length).toBeLessThan(200);
  expect(highlight(query, document)).toEqual(highlight(query, new Document(entry)));
});
