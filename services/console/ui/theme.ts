import { createStore } from "./store.ts";

const STORED_AS = "freshet.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = () => (prefersDark.matches ? "dark" : "light");
const wantedTheme = () => localStorage.getItem(STORED_AS) ?? systemTheme();

export const theme = createStore(wantedTheme());

function apply(): void {
  document.documentElement.style.colorScheme = wantedTheme();
  theme.set(wantedTheme());
}

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const next = theme.get() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(STORED_AS);
  else localStorage.setItem(STORED_AS, next);
  apply();
}

prefersDark.addEventListener("change", apply);
apply();
