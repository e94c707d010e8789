const MOST_KEYS = 4096;
const LONGEST_KEY = 200;

/** A pure function that remembers its recent answers, for the few short texts that all feeds repeat. */
export function remembering<T>(compute: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (key.length > LONGEST_KEY) return compute(key);
    if (answers.size >= MOST_KEYS) answers.clear();
    // A slice of a document keeps the whole document in memory, so a copy is kept.
    const copy = structuredClone(key);
    const answer = compute(copy);
    answers.set(copy, answer);
    return answer;
  };
}
