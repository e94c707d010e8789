import { Inbox } from "lucide-react";
import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import { sentence } from "../../format/text.ts";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { SourceName } from "../sources/source-name.tsx";

export function Notices({ source }: { source?: number }) {
  const answer = api.useInfiniteQuery(
    "get",
    "/api/v1/notices",
    { params: { query: { source_id: source } } },
    livePages(),
  );
  const empty = (
    <Empty icon={Inbox} title="No notices">
      freshet writes one when a source fails, goes quiet or recovers.
    </Empty>
  );
  return (
    <Paged answer={answer} empty={empty}>
      {(notices) => (
        <ul className="list">
          {notices.map(({ id, kind, source_id, source_title, message, created_at }) => (
            <li key={id}>
              <div className="grow">
                <div className="name">
                  {source_id ? (
                    <Link href={`/sources/${source_id}`}>{source_title ?? <SourceName id={source_id} />}</Link>
                  ) : (
                    sentence(kind)
                  )}
                </div>
                <small>{message}</small>
              </div>
              <small>
                <Time at={created_at} />
              </small>
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}
