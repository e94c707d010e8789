import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";

const TYPING_PAUSE_MS = 250;

/** The value, once it has stopped changing. */
export function useSettled<Value extends string>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** A view's filters, which live in its address. An empty one is left out. */
export function useFilters() {
  const [params, setParams] = useSearchParams();
  return {
    text: (name: string) => params.get(name) || undefined,
    id: (name: string) => Number(params.get(name)) || undefined,
    choice: <Choice extends string>(name: string, choices: readonly Choice[]) =>
      choices.find((choice) => choice === params.get(name)),
    set(changes: Record<string, string | undefined>) {
      const next = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
      setParams(new URLSearchParams(next.flatMap(([name, value]) => (value ? [[name, value]] : []))), {
        replace: true,
      });
    },
  };
}
