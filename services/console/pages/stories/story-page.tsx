import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { Story } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { itemName, sourceOf } from "../../format/text.ts";
import { duration, exactTime } from "../../format/time.ts";
import { Badge } from "../../ui/badge.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Time } from "../../ui/time.tsx";
import { storyName, storySize } from "./story-facts.ts";

type Report = Story["items"][number];

function Reports({ reports }: { reports: Report[] }) {
  const byId = new Map(reports.map((report) => [report.id, report]));
  const began = Date.parse(reports[0]?.reported_at ?? "");
  return (
    <ol className="list reports">
      {reports.map((report, index) => {
        const original = report.copy_of === null ? undefined : byId.get(report.copy_of);
        // The original is the first to arrive, which may have been published after its copy.
        const isCopy = report.copy_of !== null && index > 0;
        const later = (Date.parse(report.reported_at) - began) / 1000;
        return (
          <li key={report.id} className="item">
            <time dateTime={report.reported_at}>
              {index === 0 ? <Badge tone="good">First</Badge> : later < 1 ? "At once" : `${duration(later)} later`}
            </time>
            <div className="grow">
              <Link className="name" href={`/items/${report.id}`} dir="auto">
                {itemName(report)}
              </Link>
              <div className="meta">
                <Link className="clip" href={`/sources/${report.source_id}`}>
                  {sourceOf(report)}
                </Link>
                <span>{exactTime(report.reported_at)}</span>
                {isCopy && <Badge tone="info">Copy</Badge>}
                {original && <span className="clip">same text as {sourceOf(original)}</span>}
              </div>
            </div>
          </li>
        );
      })}
    </ol>
  );
}

export function StoryPage({ id }: { id: number }) {
  const answer = api.useInfiniteQuery("get", "/api/v1/stories/{id}", { params: { path: { id } } }, livePages());
  const story = answer.data?.pages[0];
  const about = story && (
    <>
      <span>{storySize(story)}</span>
      {story.copy_count > 0 && <span>{counted(story.copy_count, "copy", "copies")}</span>}
      <span>
        Began <Time at={story.first_at} />
      </span>
    </>
  );
  const data = answer.data && { pages: answer.data.pages.map(({ items }) => ({ data: items })) };
  return (
    <Page title={story ? storyName(story) : "Story"} back={["Stories", "/items/stories"]} about={about}>
      <Card title="Who reported it, and when" flush>
        <Paged answer={{ ...answer, data }} empty={null}>
          {(reports) => <Reports reports={reports} />}
        </Paged>
      </Card>
    </Page>
  );
}
