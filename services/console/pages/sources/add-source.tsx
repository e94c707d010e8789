import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { type DragEvent, useState } from "react";
import { useLocation } from "wouter";
import { client, dataOf } from "../../api/client.ts";
import { Callout } from "../../ui/states.tsx";

/** Gives the page that shows the result. */
async function add(given: string | File): Promise<string> {
  if (typeof given === "string") {
    const source = await dataOf(client.POST("/api/v1/sources", { body: { url: given } }));
    return `/sources/${source.id}`;
  }
  // The API takes the file's bytes, for which its description has no type.
  const upload = await dataOf(client.POST("/api/v1/imports", { body: given as never, bodySerializer: () => given }));
  return `/sources/imports/${upload.id}`;
}

export function AddSource() {
  const [, navigate] = useLocation();
  const [isTarget, setTarget] = useState(false);
  const { mutate, error, isPending } = useMutation({ mutationFn: add, onSuccess: (page) => navigate(page) });
  const send = (given: string | File | undefined) => given && !isPending && mutate(given);
  function drag(event: DragEvent) {
    event.preventDefault();
    setTarget(event.type === "dragover");
    if (event.type === "drop") send(event.dataTransfer.files[0] ?? event.dataTransfer.getData("text/plain"));
  }
  return (
    <form
      className="stack"
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
      onSubmit={(event) => {
        event.preventDefault();
        send(String(new FormData(event.currentTarget).get("url")).trim());
      }}
    >
      <div className="row">
        <input
          className="grow"
          name="url"
          aria-label="Address"
          placeholder="Paste a feed's or site's address"
          inputMode="url"
          autoCapitalize="off"
          spellCheck={false}
          required
          // biome-ignore lint/a11y/noAutofocus: the box is all that its page or dialog is for.
          autoFocus
        />
        <button type="submit" className="primary" aria-disabled={isPending}>
          {isPending ? "Reading…" : "Follow"}
        </button>
      </div>
      <label className={isTarget ? "drop target" : "drop"}>
        <FileUp />
        <span className="name">Drop an OPML file, or choose one</span>
        <small>You see what it holds before anything is added.</small>
        <input
          className="unseen"
          type="file"
          onChange={({ target }) => {
            send(target.files?.[0]);
            target.value = "";
          }}
        />
      </label>
      {error && <Callout>{error.message.replace(/^url: /, "")}</Callout>}
    </form>
  );
}
