/** Each operator in turn. One in ten of these is a regular expression with no literal. */
function withOperators(number, common, rare) {
  const turn = Math.floor(number / 10);
  return [
    { query: `case:${rare().toUpperCase()}` },
    { query: `${rare()} NEAR/5 ${rare()}` },
    { include_keywords: [`${rare()} ${rare()}`], word_forms: true },
    { query: `${rare()} ${rare()} NOT ${common()}`, word_forms: true },
    { query: `url:/${rare()}/${number}/` },
    { query: `language:de ${rare()} ${rare()}` },
    { query: `tag:topic${number} NOT ${common()}` },
    { match_all: true, tags: [`topic${number}`] },
    { query: `/${rare()}-\\d{4}-\\d+/i` },
    { query: `/\\b[A-Z]{${2 + (turn % 10)}}\\d{${3 + Math.floor(turn / 10)}}[A-Z]\\d\\b/` },
  ][number % 10];
}

/** Patterns with no literal and little in common. Unlike those above, no one quick test can rule them all out. */
export function unlikePattern(number) {
  const [letter, digits] = [String.fromCharCode(65 + (number % 26)), `\\d{${3 + Math.floor(number / 26)}}`];
  const shapes = [`\\b${letter}[A-Z]${digits}\\b`, `${letter}${digits}-\\d+`, `${digits}[.:]${letter}[a-z]+`];
  return { query: `/${shapes[number % 3]}/` };
}

/**
 * Keywords, phrases, prefixes and queries, and in every tenth rule other operators, from the items' own vocabulary.
 * Only the first ten are single words that are sure to occur, so that every run raises about as many alerts and what
 * differs is the cost of having rules.
 */
export function wordingOf(number, words, random) {
  const pick = (from, to) => words[from + Math.floor(random() * (Math.min(to, words.length) - from))];
  const [common, rare] = [() => pick(0, 100), () => pick(2000, Number.POSITIVE_INFINITY)];
  if (number < 10) return { include_keywords: [words[1000 + 100 * number]] };
  if (number % 10 === 0) return withOperators(number / 10, common, rare);
  return [
    { include_keywords: [`${rare()}${number}`, `${rare()}x${number}`], exclude_keywords: [common()] },
    { include_keywords: [`${common()} ${rare()}`] },
    { query: `${rare()} AND ${rare()} NOT ${common()}` },
    { query: `${common()} AND (${rare()}q* OR title:"${rare()} ${rare()}")` },
  ][number % 4];
}
