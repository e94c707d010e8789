import type { Command } from "commander";
import type { ShownStory, ShownStorySummary } from "../../../api/routes/stories/shapes.ts";
import { type ApiClient, connectApi, type Wire } from "../../api-client.ts";
import { counted } from "../../counted.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";

async function wholeStory(api: ApiClient, id: number): Promise<Wire<ShownStory>> {
  const pageAt = (cursor?: string) => api.get<Wire<ShownStory>>(`/stories/${id}`, { limit: 1000, cursor });
  const story = await pageAt();
  while (story.next_cursor) {
    const { items, next_cursor } = await pageAt(story.next_cursor);
    story.items.push(...items);
    story.next_cursor = next_cursor;
  }
  return story;
}

const toMinute = (time: string) => `${time.slice(0, 16)}Z`;

function printStory({ title, item_count, source_count, items }: Wire<ShownStory>): void {
  console.log(
    `${plain(title ?? "(no title)")}\n${counted(item_count, "item")} from ${counted(source_count, "source")}\n`,
  );
  printTable(items, {
    item: ({ id }) => id,
    reported: ({ reported_at }) => toMinute(reported_at),
    source: (item) => item.source_title ?? item.source_id,
    "same text as": ({ copy_of }) => copy_of,
    title: (item) => item.title ?? item.summary,
  });
}

export function defineReading(command: Command): void {
  withCommonOptions(command.command("list"))
    .description("List the stories that have more than one item, newest first")
    .option("--largest", "those with the most sources first; of the last day, unless --since is given")
    .option("--since <time>", "only those followed up since this time or age (2026-08-08, 2d)", moment)
    .option("--limit <count>", "how many at most", rowCount, 20)
    .action(async (options: CommonOptions & { largest?: boolean; since?: Date; limit: number }) => {
      const query = { order: options.largest ? "largest" : "newest", since: options.since?.toISOString() };
      const stories = await connectApi(options).list<Wire<ShownStorySummary>>("/stories", query, options.limit);
      if (options.json) return printJson(stories);
      printTable(
        stories,
        {
          id: ({ id }) => id,
          sources: ({ source_count }) => source_count,
          items: ({ item_count }) => item_count,
          began: ({ first_at }) => toMinute(first_at),
          "first in": (story) => story.source_title ?? story.source_id,
          title: ({ title }) => title,
        },
        "No story has more than one item.",
      );
    });

  withCommonOptions(command.command("show"))
    .description("Show who had a story first, who followed and when, and which items are copies")
    .argument("<id>", "an item's story_id", wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      const story = await wholeStory(connectApi(options), id);
      if (options.json) printJson(story);
      else printStory(story);
    });
}
