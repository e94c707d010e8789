import { Callout } from "../../ui/states.tsx";

export function Warnings({ of = [] }: { of: string[] | undefined }) {
  if (of.length === 0) return null;
  return (
    <Callout tone="warn">
      <p>{of.join(" ")}</p>
    </Callout>
  );
}
