import { Input } from "./form.tsx";

/** Something that the API gives only once. */
export function Secret({ label, value, onDone }: { label: string; value: string; onDone(): void }) {
  return (
    <>
      <Input
        label={label}
        hint="Copy it now. It is not shown again."
        className="mono"
        value={value}
        readOnly
        autoFocus
        onFocus={(event) => event.target.select()}
      />
      <div className="row end">
        <button type="button" className="primary" onClick={onDone}>
          Done
        </button>
      </div>
    </>
  );
}
