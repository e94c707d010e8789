import { TrendingUp } from "lucide-react";
import { api } from "../../api/client.ts";
import { counted, roughly } from "../../format/numbers.ts";
import { Line } from "../../ui/line.tsx";
import { Card } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

const REFRESH_MS = 30_000;

export function RisingTerms() {
  const query = { limit: 5 };
  const answer = api.useQuery("get", "/api/v1/trends/rising", { params: { query } }, { refetchInterval: REFRESH_MS });
  return (
    <Card title="Rising" flush>
      <Loaded answer={answer}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty icon={TrendingUp} title="Nothing is rising">
              A word shows here when three or more sources use it in a day, and seldom did in the weeks before.
            </Empty>
          ) : (
            <ul className="list">
              {data.map(({ term, query: q, sources, usual, related }) => (
                <Line
                  key={term}
                  href={`/items?${new URLSearchParams({ q })}`}
                  name={term}
                  note={related.join(", ")}
                  aside={`${counted(sources, "source")}, usually ${roughly(usual)}`}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
