import { Link, useLocation } from "wouter";
import { api, byId } from "../../api/client.ts";
import { sentence } from "../../format/text.ts";
import { exactTime } from "../../format/time.ts";
import { Card, Facts, Page } from "../../ui/page.tsx";
import { Callout, Loaded } from "../../ui/states.tsx";
import { SourceName } from "../sources/source-name.tsx";
import { LetterActions } from "./dead-letters-page.tsx";

const LIST = "/operations/dead-letters";

export function DeadLetterPage({ id }: { id: number }) {
  const [, navigate] = useLocation();
  const answer = api.useQuery("get", "/api/v1/dead-letters/{id}", byId(id));
  return (
    <Page
      title={`Dead letter ${id}`}
      back={["Dead letters", LIST]}
      actions={answer.data && <LetterActions ids={[id]} after={() => navigate(LIST)} />}
    >
      <Loaded answer={answer}>
        {({ error, decoded, payload, payload_encoding, source_id, channel_id, ...letter }) => (
          <>
            <Callout>{error}</Callout>
            <div className="split">
              <Card title="Payload" aside={!decoded && payload_encoding === "base64" && <small>In base64</small>}>
                {payload ? (
                  <pre>{decoded ? JSON.stringify(decoded, null, 2) : payload}</pre>
                ) : (
                  <p className="muted">It has none.</p>
                )}
              </Card>
              <Card title="Details">
                <Facts
                  facts={{
                    Stage: sentence(letter.stage),
                    Failed: exactTime(letter.failed_at),
                    Count: letter.count > 1 && `${letter.count} snapshots, of which this is the newest`,
                    Fault: letter.is_fault && "The record is sound, and the stage failed on it",
                    Attempts: letter.attempts,
                    Source: source_id && (
                      <Link href={`/sources/${source_id}`}>
                        <SourceName id={source_id} />
                      </Link>
                    ),
                    Channel: channel_id && <Link href={`/channels/${channel_id}`}>Channel {channel_id}</Link>,
                    Record: letter.topic && `${letter.topic}, partition ${letter.partition}, offset ${letter.offset}`,
                    Key: letter.key && <code>{letter.key}</code>,
                  }}
                />
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
