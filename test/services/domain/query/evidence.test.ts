import { describe, expect, it } from "vitest";
import { Document } from "../../../../services/domain/query/document.ts";
import { evidenceOf, MOST_WORDS, newEvidence } from "../../../../services/domain/query/evidence.ts";
import { highlightWords } from "../../../../services/domain/query/highlight.ts";
import { matchedTerms } from "../../../../services/domain/query/match.ts";
import { parseQuery } from "../../../../services/domain/query/parse.ts";
import { entryWith } from "../../../support/texts.ts";

const documentOf = (text, title = "Advisory") => new Document(entryWith({ title, text, language: "en" }));
function evidence(query, text, title?) {
  const document = documentOf(text, title);
  return evidenceOf(matchedTerms(parseQuery(query), document), document);
}

it.each([
  ["CVE-20*", "CVE-2027-1234, cve-2027-1234 and CVE-2026-99.", ["CVE-2027-1234", "CVE-2026-99"]],
  ["cve", "See CVE-2027-1234.", ["CVE-2027-1234"]],
  ["/VE-\\d/", "See CVE-2027-1234.", ["CVE-2027-1234"]],
  ["GHSA*", "(GHSA-jfh8-c2jp-xvqr)", ["GHSA-jfh8-c2jp-xvqr"]],
  ["v2*", "Get v2.4.1. Then wait.", ["v2.4.1"]],
  ["flood", "A flood-hit town", ["flood"]],
  ["dam NEAR/1 repair*", "Repairs. Far off, a dam was repaired.", ["dam", "repaired"]],
  ["language:en", "Anything", []],
])("%s names whole words, each once", (query, text, words) => expect(evidence(query, text).words).toEqual(words));

describe("the sentence", () => {
  it.each([
    [
      "Calm at first. Then Dr. Lake saw the flood in the U.S. Midwest! It passed.",
      "Then Dr. Lake saw the flood in the U.S. Midwest!",
    ],
    ["A heading\nThe flood came\nMore", "The flood came"],
    ["晴れです。大きな flood が来た。終わり。", "大きな flood が来た。"],
  ])("is the one that matched", (text, sentence) => {
    expect(evidence("flood", `${"Opening lines. ".repeat(100)}\n${text}`).sentence).toBe(sentence);
  });

  it("is cut at words when it is very long", () => {
    const { sentence } = evidence("flood", `${"Water ".repeat(500)}flood ${"water ".repeat(500)}`);
    expect(sentence).toMatch(/^…(Water ){30,40}flood( water){30,40}…$/);
  });

  it("is absent if only the title matches", () => expect(evidence("flood", "Calm.", "Flood").sentence).toBeNull());
});

describe("an edit", () => {
  const edit = (query, before, after) => newEvidence(parseQuery(query, true), documentOf(after), documentOf(before));

  it.each(["CVE-20*", "cve", "/CVE-\\d+/"])("brings a second CVE to %s, with its sentence", (query) => {
    expect(edit(query, "Fixes CVE-2027-1.", "Fixes CVE-2027-1. Also CVE-2027-2.")).toEqual({
      words: ["CVE-2027-2", "CVE-2027-1"],
      sentence: "Also CVE-2027-2.",
    });
  });

  it("brings nothing with another case or form of a word, or with one fewer", () => {
    expect(edit("flood", "A flood.", "A FLOOD. Floods.")).toBeNull();
    expect(edit("CVE-20*", "CVE-2027-1 CVE-2027-2", "cve-2027-2")).toBeNull();
  });

  it("is news when it makes the query match", () => {
    expect(edit("flood NOT drill", "A flood drill.", "A flood.")?.words).toEqual(["flood"]);
  });

  it("is noticed beyond the most words that an alert lists", () => {
    const many = Array.from({ length: 2 * MOST_WORDS }, (_, n) => `CVE-2027-${n}`).join(" ");
    const { words } = edit("CVE-20*", many, `${many} CVE-2026-5`);
    expect([words.length, words[0]]).toEqual([MOST_WORDS, "CVE-2026-5"]);
  });
});

it("shows an alert whose regular expression matched signs alone", () => {
  expect(highlightWords(evidence("/[!?]{3}/", "What?!?").words, documentOf("What?!?")).words).toEqual(["?!?"]);
});
