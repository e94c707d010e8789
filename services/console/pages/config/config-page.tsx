import { Download, FileDiff, Check as Tick } from "lucide-react";
import { useState } from "react";
import { useCaller } from "../../api/caller.ts";
import { client, dataOf } from "../../api/client.ts";
import type { AppliedConfig } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { Button } from "../../ui/button.tsx";
import { saveFile } from "../../ui/download.ts";
import { Check, Input, TextArea, takeFile } from "../../ui/form.tsx";
import { useKept } from "../../ui/kept.ts";
import { Card, Page } from "../../ui/page.tsx";
import { reveal } from "../../ui/secret.tsx";
import { Callout } from "../../ui/states.tsx";
import { useTask } from "../../ui/task.ts";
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

function reportApplied({ changes }: AppliedConfig): string {
  for (const { name, secret } of changes) if (secret) reveal(`The key that signs the requests of “${name}”`, secret);
  return changes.length > 0 ? "The file is applied." : "The file changed nothing.";
}

function Editor() {
  const [draft, keep] = useKept<Draft>("config", () => ({ file: "", prune: false }));
  const edit = (changes: Partial<Draft>) => keep({ ...draft, ...changes });
  const [last, setLast] = useState<{ of: Draft; data?: AppliedConfig; isPreview?: boolean; fault?: Error }>();
  // Only what was previewed can be applied.
  const { data, isPreview = false, fault } = last?.of === draft ? last : {};
  const { start, isPending } = useTask();
  const onFailure = (fault: Error) => setLast({ of: draft, fault });
  const open = (file?: File) => file && start({ run: () => textOf(file), onDone: (file) => edit({ file }), onFailure });
  const apply = (dry_run: boolean) =>
    start({
      run: () => dataOf(client.POST("/api/v1/config/apply", { body: { ...draft, dry_run } })),
      done: dry_run ? undefined : reportApplied,
      onDone: (data) => setLast({ of: draft, data, isPreview: dry_run }),
      onFailure,
    });
  return (
    <>
      <Card
        title="Apply a file"
        aside={<Action label="Load the current set-up" run={exportText} onDone={(file) => edit({ file })} />}
      >
        <div className="stack">
          <Input label="File" type="file" onChange={({ target }) => open(takeFile(target))} />
          <TextArea
            label="YAML"
            className="mono"
            rows={16}
            value={draft.file}
            onChange={({ target }) => edit({ file: target.value })}
            hint="A variable in the file stands for a secret that is stored. To change one, write the new secret in its place."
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
            <Button busy={isPending} onClick={() => apply(true)}>
              <FileDiff />
              Preview
            </Button>
            {isPreview && data && data.changes.length > 0 && (
              <Button className="primary" busy={isPending} onClick={() => apply(false)}>
                <Tick />
                Apply
              </Button>
            )}
          </div>
        </div>
      </Card>
      {data && <Changes result={data} isPreview={isPreview} />}
    </>
  );
}

async function saveSchema() {
  saveFile(await dataOf<Blob>(client.GET("/api/v1/config/schema", { parseAs: "blob" })), "freshet.schema.json");
}

export function ConfigPage() {
  const save = async () => saveFile(new Blob([await exportText()]), "freshet.yaml");
  return (
    <Page
      title="Config"
      about="Sources, channels and rules as one YAML file, without their secrets."
      actions={
        <>
          <Action reads label="JSON Schema" icon={Download} run={saveSchema} />
          <Action reads label="Export" icon={Download} run={save} />
        </>
      }
    >
      {useCaller().mayWrite && <Editor />}
    </Page>
  );
}
