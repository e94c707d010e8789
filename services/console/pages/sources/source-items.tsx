import { Newspaper } from "lucide-react";
import { Link } from "wouter";
import { api, LIVE } from "../../api/client.ts";
import { Card } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { ItemList } from "../items/item-list.tsx";
import { DelayPlot } from "./delay-plot.tsx";

const PLOTTED = 100;
const LISTED = 6;

export function SourceItems({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/items", { params: { query: { source_id: [id], limit: PLOTTED } } }, LIVE);
  return (
    <>
      <DelayPlot items={answer.data?.data ?? []} />
      <Card title="Newest items" aside={<Link href={`/items?source=${id}`}>All its items</Link>} flush>
        <Loaded answer={answer}>
          {({ data }) =>
            data.length > 0 ? (
              <ItemList items={data.slice(0, LISTED)} />
            ) : (
              <Empty icon={Newspaper} title="No items yet" />
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
