import { LRUCache } from "lru-cache";
import type { SharedLimit } from "../domain/channels/driver.ts";

/** Spaces out the messages of channels that share a limit, such as all the chats of one bot, within this process. */
export function createSharedPace() {
  /** For each key, when its allowance for a burst will be whole again, and until when it was told to wait. */
  const states = new LRUCache<string, { restedAt: number; heldUntil: number }>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
  });
  const stateOf = (key: string) => states.get(key) ?? { restedAt: 0, heldUntil: 0 };

  return {
    /** Gives the time of the next slot, and takes it unless that is after `latest`. */
    reserve({ key, intervalMs, burst }: SharedLimit, now: number, latest: number): number {
      const { restedAt, heldUntil } = stateOf(key);
      const slot = Math.max(now, heldUntil, intervalMs && restedAt - (burst - 1) * intervalMs);
      if (slot <= latest) states.set(key, { restedAt: Math.max(restedAt, slot) + intervalMs, heldUntil });
      return slot;
    },

    /** The allowance is taken as spent, so that the channels come back one at a time. */
    hold({ key, intervalMs, burst }: SharedLimit, until: number): void {
      states.set(key, { restedAt: until + (burst - 1) * intervalMs, heldUntil: until });
    },
  };
}

export type SharedPace = ReturnType<typeof createSharedPace>;
