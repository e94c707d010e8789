import { Download } from "lucide-react";
import { Link } from "wouter";
import { api, byId, client, dataOf, PAGED } from "../../api/client.ts";
import type { Revision } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import { saveFile } from "../../ui/download.ts";
import { FieldDiff } from "../../ui/field-diff.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Time } from "../../ui/time.tsx";

export const useRevisions = (id: number) =>
  api.useInfiniteQuery("get", "/api/v1/items/{id}/revisions", byId(id), PAGED);

async function saveSnapshot(id: number, revision: number) {
  const path = "/api/v1/items/{id}/revisions/{revision}/snapshot";
  const file = await dataOf<Blob>(client.GET(path, { params: { path: { id, revision } }, parseAs: "blob" }));
  saveFile(file, `item-${id}-revision-${revision}.txt`);
}

function Entry({ id, revision }: { id: number; revision: Revision }) {
  const { snapshot, origin, replay_id } = revision;
  return (
    <li>
      <div className="row">
        <strong>Revision {revision.revision}</strong>
        <State of={revision.change} />
        <div className="meta">
          <Time at={revision.committed_at} />
          {origin === "backlog" && <span>From the backlog</span>}
          {replay_id !== null && <Link href={`/operations/replays/${replay_id}`}>Replay {replay_id}</Link>}
          {snapshot && (
            <span>
              Partition {snapshot.partition}, offset {snapshot.offset}
            </span>
          )}
        </div>
        <span className="grow" />
        {snapshot && <Action reads label="Snapshot" icon={Download} run={() => saveSnapshot(id, revision.revision)} />}
      </div>
      <FieldDiff changes={revision.fields} />
    </li>
  );
}

export function Revisions({ id, answer }: { id: number; answer: ReturnType<typeof useRevisions> }) {
  return (
    <Card title="Revisions" flush>
      <Paged answer={answer} empty={null}>
        {(revisions) => (
          <ol className="list blocks">
            {revisions.map((revision) => (
              <Entry key={revision.revision} id={id} revision={revision} />
            ))}
          </ol>
        )}
      </Paged>
    </Card>
  );
}
