import { type AST, RegExpParser } from "@eslint-community/regexpp";
import type { Pattern } from "./query.ts";

type Single = AST.Character | AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;
/** Characters and classes that stand in a row in a match. */
type Run = Single[];
/** A match has one of these runs. */
type Need = Run[];

export const MIN_LITERAL = 3;
const LONGEST_REPEAT = 8;
const WINDOW = 6;

const isSingle = (element: AST.Element): element is Single => element.type.includes("Character");

/** All that a match of the sequence is sure to have. */
function needsOf({ elements }: AST.Alternative, narrow: (needs: Need[]) => Need): Need[] {
  const needs: Need[] = [];
  let run: Run = [];
  for (const part of elements) {
    if (part.type === "Assertion") continue;
    const { element, min, max } = part.type === "Quantifier" ? part : { element: part, min: 1, max: 1 };
    const sure = isSingle(element) ? Array<Single>(Math.min(min, LONGEST_REPEAT)).fill(element) : [];
    run.push(...sure);
    if (sure.length === max) continue;
    needs.push([run]);
    run = sure;
    const isGroup = element.type === "CapturingGroup" || (element.type === "Group" && !element.modifiers);
    if (isGroup && min > 0) needs.push(element.alternatives.flatMap((one) => narrow(needsOf(one, narrow))));
  }
  return [...needs, [run]];
}

const best = <Value>(values: Value[], score: (value: Value) => number) =>
  values.reduce((a, b) => (score(b) > score(a) ? b : a));

/** One need of the whole pattern: each run is cut to its best part, and a need is as good as its worst run. */
function bestNeed(tree: AST.Pattern, partsOf: (run: Run) => Run[], score: (run: Run) => number): Need {
  const narrow = (needs: Need[]) =>
    best(
      needs.map((need) => need.map((run) => best([[], ...partsOf(run)], score))),
      (need) => Math.min(...need.map(score)),
    );
  return tree.alternatives.flatMap((one) => narrow(needsOf(one, narrow)));
}

function literalsOf(tree: AST.Pattern, ignoresCase: boolean): string[] | null {
  // Outside ASCII, a letter's capital has no likeness to it that the indexes could use.
  const isPlain = (one: Single) =>
    one.type === "Character" && one.value >= 32 && one.value < (ignoresCase ? 128 : 0xd800);
  const stretches = (run: Run) =>
    run.map((_, from) => run.slice(from)).map((rest) => rest.slice(0, [...rest.map(isPlain), false].indexOf(false)));
  const need = bestNeed(tree, stretches, (run) => run.length);
  const literals = need.map((run) => String.fromCodePoint(...run.map((one) => (one as AST.Character).value)));
  return literals.every(({ length }) => length >= MIN_LITERAL) ? literals : null;
}

/** How much of ordinary text a character or class stands for, roughly. */
const PROSE = [..."eeeettttaaaooiinnsshrrdlcumwfgypbvk       ..,,-TASIM12"];

function windowsOf(tree: AST.Pattern, flags: string): string[] | null {
  const rarities = new Map<Single, number>();
  const rarityOf = (one: Single) => {
    if (!rarities.has(one)) {
      const test = new RegExp(one.raw, flags);
      rarities.set(one, Math.log((PROSE.length + 1) / (PROSE.filter((letter) => test.test(letter)).length + 0.5)));
    }
    return rarities.get(one) ?? 0;
  };
  const need = bestNeed(
    tree,
    (run) => run.map((_, from) => run.slice(from, from + WINDOW)),
    (run) => [...new Set(run)].reduce((sum, one) => sum + rarityOf(one), run.length),
  );
  return need.every(({ length }) => length > 0) ? need.map((run) => run.map(({ raw }) => `(?:${raw})`).join("")) : null;
}

const escaped = (sign: string) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}`;

function treeOf(source: string): AST.Pattern | null {
  try {
    const strict = source.replace(/\\([ -/:-@[-`{-~])/g, (_, sign) => escaped(sign));
    // The second check is for what this Node.js does not know yet.
    return new RegExpParser().parsePattern(new RegExp(strict, "u") && strict, undefined, undefined, { unicode: true });
  } catch {
    // Syntax that only RE2 has, such as [[:alpha:]]. The pattern works without a screen.
    return null;
  }
}

export function patternNeeds(source: string, ignoresCase: boolean): Pick<Pattern, "literals" | "screen"> {
  const tree = treeOf(source);
  const caseFlag = ignoresCase ? "i" : "";
  const literals = tree && literalsOf(tree, ignoresCase);
  if (literals) {
    const quoted = literals.map((literal) => literal.replace(/[ -/:-@[-`{-~]/g, escaped));
    return { literals, screen: new RegExp(quoted.join("|"), caseFlag) };
  }
  const windows = tree && windowsOf(tree, `${caseFlag}su`);
  return { literals, screen: windows && new RegExp(windows.join("|"), `${caseFlag}su`) };
}
