import { cleanText } from "../feed/text/clean.ts";
import { type Element, Text } from "./nodes.ts";

/** How many nodes and bytes are read for each character that is asked for, at most: they may all be blank. */
const EFFORT = 20;
const LEAST_EFFORT = 4000;

/** What a reader sees of an element, as one clean line. Reading stops soon after `enough` characters. */
export function textOf(element: Element, enough = Number.POSITIVE_INFINITY): string {
  let text = "";
  let effort = LEAST_EFFORT + EFFORT * enough;
  const read = (parent: Element) => {
    for (const child of parent.children) {
      if (text.length > enough || --effort < 0) return;
      if (child instanceof Text) {
        const part = child.end - child.start > effort ? new Text(parent, child.start, child.start + effort) : child;
        text += part.text.replace(/\s{2,}/g, " ");
      } else if (!child.tag.isUnseen) {
        if (child.tag.isBlock && text !== "") text += " ";
        read(child);
        if (child.tag.isBlock && text !== "") text += " ";
      }
    }
  };
  read(element);
  return cleanText(text);
}
