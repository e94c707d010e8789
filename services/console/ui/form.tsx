import { type ComponentProps, createContext, type ReactNode, use, useId, useState } from "react";
import { useCaller } from "../api/caller.ts";
import { sentence } from "../format/text.ts";
import { Button } from "./button.tsx";
import { FaultText, faultsOf } from "./fault.tsx";
import { Callout } from "./states.tsx";
import { type Outcome, useTask } from "./task.ts";

export interface Entries {
  /** Undefined if it was left blank. */
  text(name: string): string | undefined;
  /** As it was typed, spaces and all. */
  exact(name: string): string;
  number(name: string): number | undefined;
  checked(name: string): boolean;
}

export function entriesOf(form: HTMLFormElement): Entries {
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

type Control = HTMLElement & { name: string };

interface Refusal {
  error: Error;
  /** The faults that are shown under a control, which is named as the API names its field. */
  placed: { control: Control; message: string }[];
  rest: string;
}

function refusalIn(form: HTMLFormElement, error: Error): Refusal {
  const controls = [...form.querySelectorAll<Control>(".field > [name]")];
  const faults = faultsOf(error).map(({ field, message }) => ({
    field,
    message,
    control: controls.find(({ name }) => `${field}.`.startsWith(`${name}.`)),
  }));
  const placed = faults.flatMap(({ control, message }) => (control ? { control, message } : []));
  const rest = faults.flatMap(({ control, field, message }) => (control ? [] : `${sentence(field)}: ${message}`));
  return { error, placed, rest: placed.length > 0 ? rest.join(" ") : error.message };
}

function bringIntoView(control: Control) {
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  control.scrollIntoView({ block: "center" });
}

const Refused = createContext<Refusal | undefined>(undefined);

interface FormProps<Result> extends Outcome<Result> {
  label: string;
  submit(entries: Entries): Promise<Result>;
  children: ReactNode;
}

/** Shows why it was refused, at the field concerned, and keeps what was typed. */
export function Form<Result>({ label, submit, children, ...outcome }: FormProps<Result>) {
  const { mayWrite } = useCaller();
  const { start, isPending } = useTask();
  const [refusal, setRefusal] = useState<Refusal>();
  function refuse(refusal: Refusal) {
    setRefusal(refusal);
    if (refusal.placed[0]) bringIntoView(refusal.placed[0].control);
  }
  const forgetFaultOf = (edited: EventTarget) =>
    setRefusal(refusal && { ...refusal, placed: refusal.placed.filter(({ control }) => control !== edited) });
  function send(form: HTMLFormElement) {
    const entries = entriesOf(form);
    setRefusal(undefined);
    start({ ...outcome, run: () => submit(entries), onFailure: (error) => refuse(refusalIn(form, error)) });
  }
  return (
    <form
      className="stack"
      onChange={({ target }) => forgetFaultOf(target)}
      onSubmit={(event) => {
        event.preventDefault();
        if (mayWrite) send(event.currentTarget);
      }}
    >
      <Refused value={refusal}>{children}</Refused>
      {refusal?.rest && (
        <Callout>
          <span>
            <FaultText error={refusal.error} message={refusal.rest} />
          </span>
        </Callout>
      )}
      {mayWrite && (
        <div className="row end">
          <Button type="submit" className="primary" busy={isPending}>
            {label}
          </Button>
        </div>
      )}
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** What is wrong with it, if that is known before the form is sent. */
  fault?: ReactNode;
}

type Wiring = { id: string; "aria-describedby": string | undefined; "aria-invalid": boolean };

function Field({ label, hint, fault: known, children }: Labelled & { children(wiring: Wiring): ReactNode }) {
  const id = useId();
  const refusal = use(Refused);
  const message = refusal?.placed.find(({ control }) => control.id === id)?.message;
  const fault = known || (refusal && message && <FaultText error={refusal.error} message={message} />);
  const notes = [fault && `${id}-fault`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": notes || undefined, "aria-invalid": Boolean(fault) })}
      {fault && (
        <small id={`${id}-fault`} className="fault" role="alert">
          {fault}
        </small>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, fault, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint} fault={fault}>
      {(wiring) => <input autoComplete="off" spellCheck={false} {...wiring} {...input} />}
    </Field>
  );
}

export function TextArea({ label, hint, fault, ...area }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint} fault={fault}>
      {(wiring) => <textarea rows={3} spellCheck={false} {...wiring} {...area} />}
    </Field>
  );
}

/** Labels by value. The blank one comes first, though an object lists ids and other numbers ahead of it. */
export function Options({ of }: { of: Record<string, string> }) {
  const options = Object.entries(of).sort(([a], [b]) => Number(b === "") - Number(a === ""));
  return options.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function Select({ label, hint, fault, ...select }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint} fault={fault}>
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

/** The file that was just chosen. The input is emptied, or it would ignore the same file after an edit. */
export function takeFile(input: HTMLInputElement): File | undefined {
  const file = input.files?.[0];
  input.value = "";
  return file;
}
