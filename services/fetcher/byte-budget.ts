import type { BodyMeter } from "../../infra/http/exchange.ts";

export interface ByteAccount {
  meter: BodyMeter;
  /** Whether the body is waiting for room. */
  isHeld(): boolean;
  release(): void;
}

/** Bodies up to this size are never held back: the limit on concurrency bounds them. */
const SMALL_BODY_BYTES = 128 * 1024;

/**
 * Bounds the bytes of large bodies between the socket and the broker's acknowledgement. Past the limit they stop
 * reading, except for one at a time, so that the budget cannot fill with bodies that all wait for room.
 */
export class ByteBudget {
  readonly #limit: number;
  readonly #held = new Map<ByteAccount, () => void>();
  #used = 0;
  #overdrawer: ByteAccount | null = null;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get used(): number {
    return this.#used;
  }

  open(): ByteAccount {
    let size = 0;
    const account: ByteAccount = {
      meter: (bytes) => {
        size += bytes;
        this.#used += bytes;
        if (size <= SMALL_BODY_BYTES || this.#used <= this.#limit) return undefined;
        this.#overdrawer ??= account;
        if (this.#overdrawer === account) return undefined;
        return new Promise((resume) => this.#held.set(account, resume));
      },
      isHeld: () => this.#held.has(account),
      release: () => {
        this.#used -= size;
        size = 0;
        this.#held.delete(account);
        if (this.#overdrawer === account) this.#overdrawer = null;
        this.#resume();
      },
    };
    return account;
  }

  #resume(): void {
    for (const [account, resume] of this.#held) {
      if (this.#used > this.#limit) {
        if (this.#overdrawer) return;
        this.#overdrawer = account;
      }
      this.#held.delete(account);
      resume();
    }
  }
}
