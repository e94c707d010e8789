import { useMutation } from "@tanstack/react-query";
import { Download, FileDiff, Check as Tick } from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../api/caller.ts";
import { client, dataOf } from "../../api/client.ts";
import type { AppliedConfig } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { saveFile } from "../../ui/download.ts";
import { Check, Input, TextArea } from "../../ui/form.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Callout } from "../../ui/states.tsx";
import { Changes } from "./changes.tsx";

interface Draft {
  file: string;
  prune: boolean;
}

const exportText = () => dataOf(client.GET("/api/v1/config", { parseAs: "text" }));

async function textOf(file: File): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error("The file is not in UTF-8. Save it as UTF-8.");
  }
}

function Editor() {
  const [draft, setDraft] = useState<Draft>({ file: "", prune: false });
  const { mutate, reset, data, error, variables, isPending } = useMutation({
    mutationFn: (dry_run: boolean): Promise<AppliedConfig> =>
      dataOf(client.POST("/api/v1/config/apply", { body: { ...draft, dry_run } })),
  });
  // Only what was previewed can be applied.
  function edit(changes: Partial<Draft>) {
    setDraft((earlier) => ({ ...earlier, ...changes }));
    reset();
  }
  const reading = useMutation({ mutationFn: textOf, onSuccess: (file) => edit({ file }) });
  const fault = reading.error ?? error;
  const isPreview = variables === true;
  return (
    <>
      <Card
        title="Apply a file"
        aside={<Action label="Load the current set-up" run={async () => edit({ file: await exportText() })} />}
      >
        <div className="stack">
          <Input
            label="File"
            type="file"
            onChange={({ target }) => target.files?.[0] && reading.mutate(target.files[0])}
          />
          <TextArea
            label="YAML"
            className="mono"
            rows={16}
            value={draft.file}
            onChange={({ target }) => edit({ file: target.value })}
            hint="No variable is set here, so each keeps its stored secret. Write a new secret in its place."
          />
          <Check
            label="Also remove what the file's sections do not list"
            checked={draft.prune}
            onChange={({ target }) => edit({ prune: target.checked })}
          />
          {fault && (
            <Callout>
              <span style={{ whiteSpace: "pre-line" }}>{fault.message}</span>
            </Callout>
          )}
          <div className="row end">
            <button type="button" aria-disabled={isPending} onClick={() => isPending || mutate(true)}>
              <FileDiff />
              Preview
            </button>
            {isPreview && data && data.changes.length > 0 && (
              <button type="button" className="primary" onClick={() => mutate(false)}>
                <Tick />
                Apply
              </button>
            )}
          </div>
        </div>
      </Card>
      {data && <Changes result={data} isPreview={isPreview} />}
    </>
  );
}

export function ConfigPage() {
  const save = async () => saveFile(new Blob([await exportText()]), "freshet.yaml");
  return (
    <Page
      title="Config"
      about="Sources, channels and rules as one YAML file, without their secrets."
      actions={<Action reads label="Export" icon={Download} run={save} />}
    >
      {useCaller().mayWrite && <Editor />}
    </Page>
  );
}
