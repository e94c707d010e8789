import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useId } from "react";
import { useCaller } from "../api/caller.ts";
import { Callout } from "./states.tsx";

export interface Entries {
  /** Undefined if it was left blank. */
  text(name: string): string | undefined;
  /** As it was typed, spaces and all. */
  exact(name: string): string;
  number(name: string): number | undefined;
  checked(name: string): boolean;
}

function entriesOf(form: HTMLFormElement): Entries {
  const data = new FormData(form);
  const exact = (name: string) => String(data.get(name) ?? "");
  const text = (name: string) => exact(name).trim() || undefined;
  return {
    text,
    exact,
    number: (name) => (text(name) ? Number(text(name)) : undefined),
    checked: (name) => data.has(name),
  };
}

interface FormProps {
  label: string;
  submit(entries: Entries): Promise<unknown>;
  children: ReactNode;
}

/** Shows why the API refused it, and keeps what was typed. */
export function Form({ label, submit, children }: FormProps) {
  const { mayWrite } = useCaller();
  const { mutate, error, isPending } = useMutation({ mutationFn: submit });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (mayWrite && !isPending) mutate(entriesOf(event.currentTarget));
      }}
    >
      {children}
      {error && <Callout>{error.message}</Callout>}
      {mayWrite && (
        <div className="row end">
          <button type="submit" className="primary" aria-disabled={isPending}>
            {label}
          </button>
        </div>
      )}
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type Wiring = { id: string; "aria-describedby": string | undefined };

function Field({ label, hint, children }: Labelled & { children(wiring: Wiring): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(wiring) => <input autoComplete="off" spellCheck={false} {...wiring} {...input} />}
    </Field>
  );
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(wiring) => <textarea rows={3} spellCheck={false} {...wiring} {...area} />}
    </Field>
  );
}

/** Labels by value. */
export function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function Select({ label, hint, ...select }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint}>
      {(wiring) => <select {...wiring} {...select} />}
    </Field>
  );
}

export function Check({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

/** The ticked values, after a click on one. */
export function toggled<Value>(values: Value[], value: Value): Value[] {
  return values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
}
