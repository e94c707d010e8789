import { Bell, Newspaper } from "lucide-react";
import { Link } from "wouter";
import { api, LIVE } from "../../api/client.ts";
import { itemName } from "../../format/text.ts";
import { Line } from "../../ui/line.tsx";
import { Card } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";

const limit = 5;

export function LatestItems() {
  const answer = api.useQuery("get", "/api/v1/items", { params: { query: { order: "arrived", limit } } }, LIVE);
  return (
    <Card title="Latest items" aside={<Link href="/items">All items</Link>} flush>
      <Loaded answer={answer}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty icon={Newspaper} title="No items yet" />
          ) : (
            <ul className="list">
              {data.map((item) => (
                <Line
                  key={item.id}
                  href={`/items/${item.id}`}
                  name={itemName(item)}
                  note={item.source_title}
                  aside={<Time at={item.fetched_at} />}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

export function LatestAlerts() {
  const answer = api.useQuery("get", "/api/v1/alerts", { params: { query: { limit } } }, LIVE);
  return (
    <Card title="Latest alerts" aside={<Link href="/alerts">All alerts</Link>} flush>
      <Loaded answer={answer}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty icon={Bell} title="No alerts yet">
              A <Link href="/rules">rule</Link> raises one for each new item that it matches.
            </Empty>
          ) : (
            <ul className="list">
              {data.map(({ id, item, matches, created_at }) => (
                <Line
                  key={id}
                  href={`/alerts/${id}`}
                  name={itemName(item)}
                  note={matches.map(({ name }) => name).join(", ")}
                  aside={<Time at={created_at} />}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
