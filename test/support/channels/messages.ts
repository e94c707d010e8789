import { randomUUID } from "node:crypto";
import type { Item } from "../../../schemas/item.ts";
import type { Alert, Content, Message } from "../../../services/domain/channels/message.ts";

export function anAlert(item: Partial<Item> = {}, rest: Partial<Alert> = {}): Alert {
  return {
    id: 1,
    item: {
      id: 7,
      revision: 1,
      source_id: 3,
      external_id: "weir-1",
      title: "Weir shut after flood",
      url: "https://example.com/weir?a=1&b=2",
      author: "Mara Lind",
      summary: "The river rose overnight.",
      thumbnail_url: "https://example.com/weir.jpg",
      published_at: "2026-03-01T08:00:00Z",
      kind: "article",
      ...item,
    },
    source: { id: 3, title: "River News" },
    matches: [{ rule_id: 5, name: "High water", words: ["flood"] }],
    is_edit: false,
    ...rest,
  };
}

export const aMessage = (content: Content): Message => ({ ...content, id: randomUUID(), createdAt: new Date() });
