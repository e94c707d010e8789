const RUN = 4;

function runsOfWords(text: string | null): Map<string, number> {
  const words = text?.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const runs = new Map<string, number>();
  for (let i = 0; i < Math.max(words.length - RUN + 1, Math.min(words.length, 1)); i++) {
    const run = words.slice(i, i + RUN).join(" ");
    runs.set(run, (runs.get(run) ?? 0) + 1);
  }
  return runs;
}

const sum = (numbers: Iterable<number>) => [...numbers].reduce((a, b) => a + b, 0);

/** Precision and recall over runs of four words, each averaged over the pages, and the F1 of those averages. */
export function score(found: (string | null)[], expected: string[]) {
  const precisions: number[] = [];
  const recalls = expected.map((text, index) => {
    const [got, wanted] = [runsOfWords(found[index]), runsOfWords(text)];
    const shared = sum([...got].map(([run, count]) => Math.min(count, wanted.get(run) ?? 0)));
    if (got.size > 0) precisions.push(shared / sum(got.values()));
    return shared / sum(wanted.values());
  });
  const [precision, recall] = [sum(precisions) / precisions.length, sum(recalls) / recalls.length];
  return {
    F1: ((2 * precision * recall) / (precision + recall)).toFixed(3),
    precision: precision.toFixed(3),
    recall: recall.toFixed(3),
    "pages under half found": recalls.filter((one) => one < 0.5).length,
  };
}
