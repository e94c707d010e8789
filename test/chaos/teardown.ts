/** Collects things to undo, and undoes them once, last first. */
export function createTeardown() {
  const steps: (() => unknown)[] = [];
  let done: Promise<void> | undefined;
  async function undo() {
    for (const step of steps.toReversed()) await Promise.resolve().then(step).catch(console.error);
  }
  return { defer: (step: () => unknown) => void steps.push(step), run: () => (done ??= undo()) };
}
