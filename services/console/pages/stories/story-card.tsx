import { Link } from "wouter";
import { api } from "../../api/client.ts";
import { Card } from "../../ui/page.tsx";
import { storyHref, storyName, storySize } from "./story-facts.ts";

/** On an item's page. An item that is alone in its story has none. */
export function StoryCard({ id, copyOf }: { id: number; copyOf: number | null }) {
  const story = api.useQuery("get", "/api/v1/stories/{id}", { params: { path: { id }, query: { limit: 1 } } }).data;
  if (!story || story.item_count < 2) return null;
  return (
    <Card title="Story">
      <Link className="name" href={storyHref(id)} dir="auto">
        {storyName(story)}
      </Link>
      <p className="muted">
        {storySize(story)}.{" "}
        {copyOf !== null && (
          <>
            This one is a copy of <Link href={`/items/${copyOf}`}>another</Link>.
          </>
        )}
      </p>
    </Card>
  );
}
