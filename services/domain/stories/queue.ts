/** A list that is cheap to shorten at the front. `Array.shift` moves all of a long array. */
export class Queue<Value> {
  /** Those before `#start` have left. */
  #values: Value[];
  #start = 0;

  constructor(values: Value[] = []) {
    this.#values = values;
  }

  get length(): number {
    return this.#values.length - this.#start;
  }

  /** Counted from the oldest, which is 0. */
  at(index: number): Value | undefined {
    return this.#values[this.#start + index];
  }

  latest(most: number): Value[] {
    return this.#values.slice(Math.max(this.#start, this.#values.length - most));
  }

  push(value: Value): void {
    this.#values.push(value);
  }

  remove(value: Value): void {
    const at = this.#values.indexOf(value, this.#start);
    if (at > this.#start) this.#values.splice(at, 1);
    else if (at === this.#start && ++this.#start > this.length >> 1) {
      this.#values = this.#values.slice(this.#start);
      this.#start = 0;
    }
  }
}
