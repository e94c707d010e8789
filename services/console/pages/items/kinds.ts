import { FileText, type LucideIcon, MessageSquare, Play, Radio } from "lucide-react";
import type { Kind } from "../../api/types.ts";

export const KIND_ICONS: Record<Kind, LucideIcon> = {
  article: FileText,
  video: Play,
  post: MessageSquare,
  stream: Radio,
};
export const KIND_NAMES: Record<Kind, string> = { article: "Article", video: "Video", post: "Post", stream: "Stream" };
export const KINDS = Object.keys(KIND_NAMES) as Kind[];
