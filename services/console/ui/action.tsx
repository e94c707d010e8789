import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCaller } from "../api/caller.ts";
import { Dialog } from "./dialog.tsx";
import { announce, announceFailure } from "./toast.tsx";

interface ActionProps {
  label: string;
  icon?: LucideIcon;
  run(): Promise<unknown>;
  /** What to say once it has worked. */
  done?: string;
  /** What a person should know first. With it, the button asks before it acts. */
  confirm?: string;
  look?: "primary" | "danger";
  /** It changes nothing, so a read-only key has it too. */
  reads?: boolean;
}

/** A button often goes once it has acted, and the keyboard would then start again from the top of the document. */
function handFocusOn(button: HTMLButtonElement) {
  return () => {
    if (document.activeElement === button) button.closest("main")?.focus({ preventScroll: true });
  };
}

/** A button that calls the API. */
export function Action(props: ActionProps) {
  const { label, icon: Icon, confirm, look, reads } = props;
  const { mayWrite } = useCaller();
  // A live list moves on behind the question, and the answer is to what was asked.
  const [asked, setAsked] = useState<ActionProps>();
  const { mutate, isPending } = useMutation({
    mutationFn: ({ run, done }: ActionProps) => run().then(() => done && announce(done)),
    onError: announceFailure,
  });
  if (!mayWrite && !reads) return null;
  function act(action: ActionProps) {
    setAsked(undefined);
    if (!isPending) mutate(action);
  }
  return (
    <>
      <button
        type="button"
        className={look}
        ref={handFocusOn}
        aria-disabled={isPending}
        onClick={() => (confirm ? setAsked : act)(props)}
      >
        {Icon && <Icon />}
        {label}
      </button>
      {asked && (
        <Dialog title={`${asked.label}?`} onClose={() => setAsked(undefined)}>
          <p>{asked.confirm}</p>
          <div className="row end">
            <button type="button" onClick={() => setAsked(undefined)}>
              Cancel
            </button>
            <button type="button" className={look ?? "primary"} onClick={() => act(asked)}>
              {asked.label}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

interface DialogActionProps {
  label: string;
  icon: LucideIcon;
  look?: "primary";
  children(close: () => void): ReactNode;
}

/** A button that opens a form. */
export function DialogAction({ label, icon: Icon, look, children }: DialogActionProps) {
  const [open, setOpen] = useState(false);
  if (!useCaller().mayWrite) return null;
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" className={look} onClick={() => setOpen(true)}>
        <Icon />
        {label}
      </button>
      {open && (
        <Dialog title={label} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}
