import { Clock } from "lucide-react";
import { api, livePages } from "../../api/client.ts";
import { bytes, count } from "../../format/numbers.ts";
import { State } from "../../ui/badge.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";

export function FetchLog({ id }: { id: number }) {
  const params = { path: { id }, query: { limit: 12 } };
  const answer = api.useInfiniteQuery("get", "/api/v1/sources/{id}/fetches", { params }, livePages());
  return (
    <Card title="Fetch log" flush>
      <Paged answer={answer} empty={<Empty icon={Clock} title="Not polled yet" />}>
        {(fetches) => (
          <ol className="list blocks">
            {fetches.map((fetch) => (
              <li key={fetch.number}>
                <div className="row">
                  <State of={fetch.error && fetch.outcome !== "failed" ? "no_feed" : fetch.outcome} />
                  <small className="grow">
                    {[fetch.status, `${count(fetch.response_ms)} ms`, fetch.bytes && bytes(fetch.bytes)]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                  <small>
                    <Time at={fetch.fetched_at} />
                  </small>
                </div>
                {fetch.error && <small className="fault">{fetch.error}</small>}
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </Card>
  );
}
