import { Layers } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { StorySummary } from "../../api/types.ts";
import { sourceOf } from "../../format/text.ts";
import { useFilters } from "../../ui/address.ts";
import { Segments } from "../../ui/filters.tsx";
import { Line } from "../../ui/line.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { storyHref, storyName, storySize } from "./story-facts.ts";

const REFRESH_MS = 10_000;
const WEEK_MS = 7 * 86_400_000;
const VIEWS = { "": "Largest today", week: "Largest this week", newest: "Newest" };

function StoryList({ stories }: { stories: StorySummary[] }) {
  return (
    <ul className="list">
      {stories.map((story) => (
        <Line
          key={story.id}
          href={storyHref(story.id)}
          name={storyName(story)}
          note={`${storySize(story)}, first in ${sourceOf(story)}`}
          aside={<Time at={story.first_at} />}
        />
      ))}
    </ul>
  );
}

const NONE = (
  <Empty icon={Layers} title="No stories">
    A story shows here once two items report the same event.
  </Empty>
);

export function LargestStories() {
  const query = { order: "largest", limit: 5 } as const;
  const answer = api.useQuery("get", "/api/v1/stories", { params: { query } }, { refetchInterval: REFRESH_MS });
  return (
    <Card title="Largest stories of the day" aside={<Link href="/items/stories">All stories</Link>} flush>
      <Loaded answer={answer}>{({ data }) => (data.length === 0 ? NONE : <StoryList stories={data} />)}</Loaded>
    </Card>
  );
}

export function StoriesPage() {
  const filters = useFilters();
  const [weekAgo] = useState(() => new Date(Date.now() - WEEK_MS).toISOString());
  const view = filters.choice("view", ["week", "newest"]);
  const query = { order: view === "newest" ? view : "largest", since: view === "week" ? weekAgo : undefined } as const;
  const answer = api.useInfiniteQuery("get", "/api/v1/stories", { params: { query } }, livePages(REFRESH_MS));
  return (
    <Page title="Stories" back={["Items", "/items"]}>
      <div className="row">
        <Segments label="View" options={VIEWS} value={view} onChange={(view) => filters.set({ view })} />
      </div>
      <Card flush>
        <Paged answer={answer} empty={NONE}>
          {(stories) => <StoryList stories={stories} />}
        </Paged>
      </Card>
    </Page>
  );
}
