import { createStore } from "../ui/store.ts";

const STORED_AS = "freshet.key";

/** `refusal` says why the last key was dropped. */
export const session = createStore<{ key: string | null; refusal?: string }>({ key: localStorage.getItem(STORED_AS) });

export function signIn(key: string): void {
  localStorage.setItem(STORED_AS, key);
  session.set({ key });
}

export function signOut(refusal?: string): void {
  localStorage.removeItem(STORED_AS);
  session.set({ key: null, refusal });
}

function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (key) signIn(key);
}

/** Follows sign-in links, and what the console's other tabs do. */
export function watchForKeys(): void {
  takeKeyFromAddress();
  addEventListener("hashchange", takeKeyFromAddress);
  addEventListener("storage", () => {
    const key = localStorage.getItem(STORED_AS);
    if (key !== session.get().key) session.set({ key });
  });
}

/** A header holds bytes, and a key may be any text. */
export const authorization = (key: string) => `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
