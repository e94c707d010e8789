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

/** A button that calls the API. */
export function Action({ label, icon: Icon, run, done, confirm, look, reads }: ActionProps) {
  const { mayWrite } = useCaller();
  const [asking, setAsking] = useState(false);
  const { mutate, isPending } = useMutation({
    // Once the lists are read again this button may be gone, or may be its own opposite.
    mutationFn: (message: string | undefined) => run().then(() => message && announce(message)),
    onError: announceFailure,
  });
  if (!mayWrite && !reads) return null;
  function act() {
    setAsking(false);
    if (!isPending) mutate(done);
  }
  return (
    <>
      <button type="button" className={look} aria-disabled={isPending} onClick={confirm ? () => setAsking(true) : act}>
        {Icon && <Icon />}
        {label}
      </button>
      {asking && (
        <Dialog title={`${label}?`} onClose={() => setAsking(false)}>
          <p>{confirm}</p>
          <div className="row end">
            <button type="button" onClick={() => setAsking(false)}>
              Cancel
            </button>
            <button type="button" className={look ?? "primary"} onClick={act}>
              {label}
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
