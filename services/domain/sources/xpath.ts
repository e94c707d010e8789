const STRING = `(?:"[^"\\\\]*"|'[^'"\\\\]*')`;
const NAME = String.raw`[a-zA-Z][\w-]*`;
const STEP = new RegExp(String.raw`^(//|/|)(descendant::|child::)?(${NAME}|\*)((?:\[(?:${STRING}|[^[\]"'])*\])*)`);
const PREDICATE = new RegExp(String.raw`\[((?:${STRING}|[^[\]"'])*)\]`, "g");
const AND = new RegExp(`(?:${STRING}|(?! and ).)+(?: and |$)`, "gy");
/** The part of a path that picks a value, which freshet takes from the element by itself. */
const VALUE = /(?:^|\/\/?)(?:@(?:href|src|data-src|datetime|content)|text\(\))$/;

const quoted = (literal = "") => `"${literal.slice(1, -1)}"`;

const CONDITIONS: [RegExp, (...parts: string[]) => string][] = [
  [/^(\d+)$/, (place) => `:nth-of-type(${place})`],
  [/^last\(\)$/, () => ":last-of-type"],
  [new RegExp(`^@(${NAME})$`), (name) => `[${name}]`],
  [new RegExp(`^@(${NAME}) ?= ?(${STRING})$`), (name, value) => `[${name}=${quoted(value)}]`],
  [
    new RegExp(String.raw`^contains\( ?@(${NAME}) ?, ?(${STRING}) ?\)$`),
    (name, value) => `[${name}*=${quoted(value)}]`,
  ],
  [
    new RegExp(String.raw`^starts-with\( ?@(${NAME}) ?, ?(${STRING}) ?\)$`),
    (name, value) => `[${name}^=${quoted(value)}]`,
  ],
  [/^contains\(concat\([^@]*@class\)?, ?["'] ["']\), ?["'] ([\w-]+) ["']\)$/, (name) => `[class~="${name}"]`],
  [new RegExp(String.raw`^string-length\(@(${NAME})\) ?> ?0$`), (name) => `[${name}]:not([${name}=""])`],
];

function conditionOf(test: string): string | null {
  const negated = /^not\((.*)\)$/.exec(test)?.[1];
  for (const [pattern, write] of CONDITIONS) {
    const parts = pattern.exec(negated ?? test)?.slice(1);
    if (parts) return negated ? `:not(${write(...parts)})` : write(...parts);
  }
  return null;
}

/** The CSS selector for a path of plain steps and tests, "" for the item itself, or null if CSS cannot say it. */
export function selectorOfXPath(xpath: string): string | null {
  let rest = xpath
    .trim()
    .replace(/\s+/g, " ")
    .replace(VALUE, "")
    .replace(/^\.(?=\/|$)/, "");
  let selector = "";
  while (rest) {
    const [step, slashes, axis, name, predicates = ""] = STEP.exec(rest) ?? [];
    if (!step || (selector && !slashes)) return null;
    const tests = [...predicates.matchAll(PREDICATE)].flatMap(([, all = ""]) => all.match(AND) ?? [""]);
    // A position after another test counts among those that pass it, which CSS's positions do not.
    if (tests.slice(1).some((test) => /^(?:\d+|last\(\))$/.test(test))) return null;
    const conditions = tests.map((test) => conditionOf(test.replace(/ and $/, "").trim()));
    if (conditions.includes(null)) return null;
    const isChild = slashes === "/" && axis !== "descendant::";
    selector += `${selector && (isChild ? " > " : " ")}${name}${conditions.join("")}`;
    rest = rest.slice(step.length);
  }
  return selector;
}
