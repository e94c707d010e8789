import { Search, SlidersHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { stateLabel } from "./badge.tsx";
import { Options } from "./form.tsx";

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange(value: string): void;
}

export function SearchBox({
  label,
  value = "",
  onChange,
  placeholder = label,
}: FilterProps & { placeholder?: string }) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

export function Choice({ label, value = "", onChange, options }: FilterProps & { options: Record<string, string> }) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <Options of={options} />
    </select>
  );
}

export function StateChoice({ states, ...choice }: Omit<FilterProps, "label"> & { states: readonly string[] }) {
  const options = { "": "Any state", ...Object.fromEntries(states.map((state) => [state, stateLabel(state)])) };
  return <Choice label="State" options={options} {...choice} />;
}

export function Segments({
  label,
  value = "",
  onChange,
  options,
}: FilterProps & { options: Record<string, ReactNode> }) {
  return (
    <fieldset className="segments" aria-label={label}>
      {Object.entries(options).map(([option, content]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {content}
        </button>
      ))}
    </fieldset>
  );
}

/** A search box and its filters. A phone shows those only when asked, or when one is in force. */
export function FilterBar({ box, isFiltered, children }: { box: ReactNode; isFiltered: boolean; children: ReactNode }) {
  const [wanted, setWanted] = useState<boolean>();
  const isOpen = wanted ?? isFiltered;
  return (
    <search className="row">
      {box}
      <button type="button" className="unfold" aria-expanded={isOpen} onClick={() => setWanted(!isOpen)}>
        <SlidersHorizontal />
        Filters
      </button>
      <div className="filters">{children}</div>
    </search>
  );
}

/** A filter or a choice that is in force, and that a click takes away. */
export function Chip({ onRemove, children }: { onRemove(): void; children: ReactNode }) {
  return (
    <button type="button" className="chip" onClick={onRemove}>
      <span className="unseen">Remove</span>
      <span className="clip">{children}</span>
      <X />
    </button>
  );
}
