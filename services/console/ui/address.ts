import { useSearchParams } from "wouter";

/** Filters as the query of an address. An empty one is left out. */
export const addressQuery = (filters: Record<string, string | number | undefined>) =>
  new URLSearchParams(Object.entries(filters).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));

/** A view's filters, which live in its address. */
export function useFilters() {
  const [params, setParams] = useSearchParams();
  return {
    text: (name: string) => params.get(name) || undefined,
    id: (name: string) => Number(params.get(name)) || undefined,
    choice: <Choice extends string>(name: string, choices: readonly Choice[]) =>
      choices.find((choice) => choice === params.get(name)),
    set(changes: Record<string, string | undefined>) {
      setParams(addressQuery({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes }), {
        replace: true,
      });
    },
  };
}

/** A filter as the list that the API takes. */
export const listed = <Value>(value: Value | undefined) => (value === undefined ? [] : [value]);
