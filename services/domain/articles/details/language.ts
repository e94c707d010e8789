import { eld } from "eld/extrasmall";
import type { Page } from "../../html/page.ts";
import type { Declarations } from "./declarations.ts";

/** Enough to confirm a declaration. Overruling one takes more. */
const GLANCE = 100;
const SAMPLE = 250;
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

  // Two places must agree, since any one may be a quotation or a piece of code.
  const [first, second] = [sample(0.3, SAMPLE), sample(0, SAMPLE)];
  const third = first.language === second.language ? first : sample(0.7, SAMPLE);
  const agreed = [first, second].find(({ language }) => language === third.language);
  const isSure = agreed && (codes.length === 0 || agreed.isReliable());
  const found = isSure ? agreed.language : codes.length === 0 && second.isReliable() && second.language;
  if (!found) return codes[0] ?? null;
  // The library takes a language that it does not know for one that it does.
  return agreeing(found) ?? codes.find((code) => !DETECTED.has(code) && found !== "en") ?? found;
}
