/**
 * Turns many small calls into few large ones. One flush runs at a time and takes everything that arrived during the
 * last, so a lone call waits for nothing and batches grow with the load. Each call settles with its flush.
 */
export function createBatcher<Input>(flush: (inputs: Input[]) => Promise<void>): (input: Input) => Promise<void> {
  let waiting: { inputs: Input[]; flushed: Promise<void> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  return (input) => {
    if (!waiting) {
      const inputs: Input[] = [];
      const flushed = previous
        .then(() => new Promise(setImmediate))
        .then(() => {
          waiting = undefined;
          return flush(inputs);
        });
      previous = flushed.catch(() => undefined);
      waiting = { inputs, flushed };
    }
    waiting.inputs.push(input);
    return waiting.flushed;
  };
}
