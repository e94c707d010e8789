import { Search, X } from "lucide-react";
import type { ReactNode } from "react";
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
