/** Spaces out the messages of channels that share a limit, such as all the chats of one bot, within this process. */
export function createSharedPace() {
  const nextSlots = new Map<string, number>();

  /** Takes the next slot and gives its time, or gives null if that would be after `latest`. */
  return function reserve({ key, intervalMs }: { key: string; intervalMs: number }, now: number, latest: number) {
    const slot = Math.max(nextSlots.get(key) ?? 0, now);
    if (slot > latest) return null;
    nextSlots.set(key, slot + intervalMs);
    return slot;
  };
}

export type SharedPace = ReturnType<typeof createSharedPace>;
