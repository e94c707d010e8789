import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  // React also hands a dialog the closing of one that was opened from it.
  const isOwn = (target: EventTarget) => target === dialog.current;
  // The button that closes comes last, so that the first field has the focus.
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={({ target }) => isOwn(target) && onClose()}>
      <h2 id={id}>{title}</h2>
      <div className="stack">{children}</div>
      <button type="button" className="quiet close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}
