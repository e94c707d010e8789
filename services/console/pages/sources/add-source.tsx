import { FileUp } from "lucide-react";
import { type DragEvent, useState } from "react";
import { useLocation } from "wouter";
import { client, dataOf, problemOf } from "../../api/client.ts";
import type { Paths } from "../../api/types.ts";
import { sourceName } from "../../format/text.ts";
import { Action } from "../../ui/action.tsx";
import { Button } from "../../ui/button.tsx";
import { Check, type Entries, entriesOf, Form, Input, takeFile } from "../../ui/form.tsx";
import { Callout } from "../../ui/states.tsx";
import { type Outcome, useTask } from "../../ui/task.ts";
import { ChooseList, type Chosen } from "./choose-list.tsx";
import { SecretFields, type Secrets, secretsOf } from "./secret-fields.tsx";

interface Added {
  /** The page that shows the result. */
  page: string;
  report?: string;
}

type NewSource = NonNullable<Paths["/api/v1/sources"]["post"]["requestBody"]>["content"]["application/json"];

async function add(body: NewSource): Promise<Added> {
  const answer = client.POST("/api/v1/sources", { body });
  const source = await dataOf(answer);
  const isNew = (await answer).response.status === 201;
  return { page: `/sources/${source.id}`, report: `You ${isNew ? "now" : "already"} follow ${sourceName(source)}.` };
}

async function upload(file: File): Promise<Added> {
  // The API takes the file's bytes, for which its description has no type.
  const { id } = await dataOf(client.POST("/api/v1/imports", { body: file as never, bodySerializer: () => file }));
  return { page: `/sources/imports/${id}` };
}

const settingsOf = ({ checked }: Entries): NewSource => ({
  full_text: checked("full_text") || undefined,
  state: checked("paused") ? "paused" : undefined,
  discover: !checked("as given"),
});

const hostOf = (address: string) => URL.parse(address.includes("://") ? address : `https://${address}`)?.host;

interface NoFeedProps extends Outcome<Added> {
  url: string;
  entries: Entries;
  onBack(): void;
}

function NoFeed({ url, entries, onBack, ...outcome }: NoFeedProps) {
  const [settings, secrets] = [settingsOf(entries), secretsOf(entries)];
  const secretsFor = (chosen: string): Partial<Secrets> => (hostOf(chosen) === hostOf(url) ? secrets : {});
  // The pasted address may hold a password, which a choice's does not.
  const save = (chosen: Chosen) =>
    add({ ...settings, ...chosen, ...(chosen.reader ? { url, ...secrets } : secretsFor(chosen.url)) });
  return (
    <div className="stack">
      <p>This address gives no feed. Nothing is added until you choose what to follow.</p>
      <ChooseList url={url} secrets={secrets} save={save} {...outcome} />
      <div className="row">
        <button type="button" onClick={onBack}>
          Back
        </button>
        <Action
          label="Add it all the same"
          run={() => add({ ...settings, ...secrets, url, discover: false })}
          {...outcome}
        />
      </div>
    </div>
  );
}

function ExternalSource(outcome: Outcome<Added>) {
  return (
    <details>
      <summary>Write items from your own program</summary>
      <Form label="Add this source" submit={({ text }) => add({ type: "external", title: text("title") })} {...outcome}>
        <Input label="Title" name="title" required hint="It is never polled. Your program writes to it by its id." />
      </Form>
    </details>
  );
}

export function AddSource() {
  const [, navigate] = useLocation();
  const [isTarget, setTarget] = useState(false);
  const [refusal, setRefusal] = useState<{ given: string | File; entries: Entries; error: Error }>();
  const { start, isPending } = useTask();
  const outcome = { done: ({ report }: Added) => report, onDone: ({ page }: Added) => navigate(page) };
  function send(form: HTMLFormElement | null, given: string | File | undefined) {
    if (!form || !given) return;
    const entries = entriesOf(form);
    const run = async () =>
      given instanceof File ? upload(given) : add({ url: given, ...settingsOf(entries), ...secretsOf(entries) });
    setRefusal(undefined);
    start({ ...outcome, run, onFailure: (error) => setRefusal({ given, entries, error }) });
  }
  function drag(event: DragEvent<HTMLFormElement>) {
    event.preventDefault();
    setTarget(event.type === "dragover");
    if (event.type !== "drop") return;
    send(event.currentTarget, event.dataTransfer.files[0] ?? event.dataTransfer.getData("text/plain"));
  }
  if (refusal && problemOf(refusal.error).can_preview && typeof refusal.given === "string") {
    return <NoFeed url={refusal.given} entries={refusal.entries} onBack={() => setRefusal(undefined)} {...outcome} />;
  }
  return (
    <div className="stack">
      <form
        className="stack"
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
        onSubmit={(event) => {
          event.preventDefault();
          send(event.currentTarget, entriesOf(event.currentTarget).text("url"));
        }}
      >
        <div className="row">
          <input
            className="grow"
            name="url"
            aria-label="Address"
            placeholder="A feed's or site's address"
            inputMode="url"
            autoCapitalize="off"
            spellCheck={false}
            required
            // biome-ignore lint/a11y/noAutofocus: the box is all that its page or dialog is for.
            autoFocus
          />
          <Button type="submit" className="primary" busy={isPending}>
            {isPending ? "Reading…" : "Follow"}
          </Button>
        </div>
        {refusal && <Callout>{refusal.error.message}</Callout>}
        <Check label="Read the full text of each new item from its page" name="full_text" />
        <details>
          <summary>More options</summary>
          <div className="stack">
            <SecretFields />
            <div>
              <Check label="Start it paused" name="paused" />
              <Check label="Turn discovery off: do not look for its feed" name="as given" />
            </div>
          </div>
        </details>
        <label className={isTarget ? "drop target" : "drop"}>
          <FileUp />
          <span className="name">Drop an OPML file, or choose one</span>
          <small>You see what it holds before anything is added.</small>
          <input className="unseen" type="file" onChange={({ target }) => send(target.form, takeFile(target))} />
        </label>
      </form>
      <ExternalSource {...outcome} />
    </div>
  );
}
