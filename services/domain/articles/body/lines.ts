import { cleanText } from "../../feed/text/clean.ts";
import { type Element, Text } from "../../html/nodes.ts";
import { type Box, isLink, type Survey, sizeOf } from "./survey.ts";

/** A paragraph, a heading, an item of a list or a row of a table. */
export interface Line {
  text: string;
  block: Box;
  size: number;
  linked: number;
}

/** Marks of where a word may be broken, which would keep a rule from finding it. */
const WORD_BREAKS = /[\xad\u200b\u2060]/g;

export const cleanLine = (text: string) => cleanText(text.replace(WORD_BREAKS, ""));

/** The text of a box as a reader sees it, without the boxes that `skips` names. */
export function linesOf(top: Box, boxes: Survey, skips: (box: Box, block: Box) => boolean): Line[] {
  const lines: Line[] = [];
  let text = "";
  let size = 0;
  let linked = 0;
  const endLine = (block: Box) => {
    if (size > 0) {
      const isCode = block.element.name === "pre";
      const clean = isCode ? text.split("\n").map(cleanLine).filter(Boolean).join("\n") : cleanLine(text);
      if (clean) lines.push({ text: clean, block, size, linked });
    }
    text = "";
    size = 0;
    linked = 0;
  };
  const read = (element: Element, block: Box, inLink: boolean) => {
    for (const child of element.children) {
      if (child instanceof Text) {
        const added = sizeOf(child);
        text += child.text;
        size += added;
        if (inLink) linked += added;
        continue;
      }
      const box = boxes[child.index];
      const isCell = child.name === "td" || child.name === "th";
      const isBlock = child.tag.isBlock && !isCell;
      if (isBlock) endLine(block);
      else if (isCell) text += " ";
      if (!box || skips(box, block))
        text += child.children.length > 0 && child.name !== "rt" && child.name !== "rp" ? " " : "";
      else read(child, isBlock ? box : block, inLink || isLink(child));
      if (box && isBlock) endLine(box);
    }
  };
  read(top.element, top, false);
  endLine(top);
  return lines;
}
