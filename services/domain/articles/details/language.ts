import { eld } from "eld/extrasmall";
import type { Page } from "../../html/page.ts";
import type { Declarations } from "./declarations.ts";

/** Enough to confirm a declaration. Overruling one takes more. */
const GLANCE = 100;
const SAMPLE = 250;
const SHORTEST_EVIDENCE = 60;
/** A declared language stands if it scores this share of the best. */
const CLOSE_SCORE = 0.95;
const DETECTED = new Set(Object.values(eld.info().Languages));
/** Languages too alike for a sample to overrule a declaration. */
const KIN = [
  ["no", "nb", "nn", "da"],
  ["ms", "id"],
  ["hr", "bs", "sr"],
];
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

/** The language that the page declares if the text agrees, else the text's, as a code such as `de`. */
export function languageOf(page: Page, declared: Declarations, text: string | null): string | null {
  const [html] = page.all("html");
  const stated = [
    html?.attribute("lang") ?? html?.attribute("xml:lang"),
    declared.property("inLanguage"),
    declared.meta("og:locale"),
    declared.meta("content-language", "language", "dc.language"),
  ].flatMap((tag) => /^[a-z]{2,3}(?![a-z])/.exec(tag?.trim().toLowerCase() ?? "") ?? []);
  const codes = stated.filter((code) => DETECTED.has(code) || (code !== "und" && LANGUAGE_NAMES.of(code)));
  if (!text) return codes[0] ?? null;

  const sample = (place: number, size: number) => {
    const start = Math.max(0, Math.floor((text.length - size) * place));
    return eld.detect(text.slice(start, start + size));
  };
  const agreeing = (found: string) =>
    codes.find((code) => code === found || KIN.some((kin) => kin.includes(code) && kin.includes(found)));
  const confirmed = codes.length > 0 && agreeing(sample(0.5, GLANCE).language);
  if (confirmed && confirmed === codes[0]) return confirmed;

  // Several places, since any one may be a quotation or a piece of code.
  const scores = new Map<string, number>();
  for (const place of text.length > SAMPLE ? [0, 0.35, 0.7] : [0]) {
    for (const [code, score] of Object.entries(sample(place, SAMPLE).getScores())) {
      scores.set(code, (scores.get(code) ?? 0) + score);
    }
  }
  const best = Math.max(0, ...scores.values());
  const found = [...scores.keys()].find((code) => scores.get(code) === best);
  if (!found || text.length < SHORTEST_EVIDENCE) return codes[0] ?? found ?? null;
  const close = codes.find((code) => (scores.get(code) ?? 0) >= CLOSE_SCORE * best);
  // The library takes a language that it does not know for one that it does.
  return agreeing(found) ?? close ?? codes.find((code) => !DETECTED.has(code) && found !== "en") ?? found;
}
