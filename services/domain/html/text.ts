import { cleanText } from "../feed/text/clean.ts";
import { type Element, Text } from "./nodes.ts";

/** What a reader sees of an element, as one clean line. Reading stops soon after `enough` characters. */
export function textOf(element: Element, enough = Number.POSITIVE_INFINITY): string {
  let text = "";
  const read = (parent: Element) => {
    for (const child of parent.children) {
      if (text.length > enough) return;
      if (child instanceof Text) text += child.text.replace(/\s{2,}/g, " ");
      else if (!child.tag.isUnseen) {
        if (child.tag.isBlock && text !== "") text += " ";
        read(child);
        if (child.tag.isBlock && text !== "") text += " ";
      }
    }
  };
  read(element);
  return cleanText(text);
}
