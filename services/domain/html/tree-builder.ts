import { PAGE_LIMITS, PageError } from "./limits.ts";
import { Element, type Markup, type Node, Text } from "./nodes.ts";
import { describeTag, type Tag } from "./tags.ts";

const [ROOT, TBODY] = [describeTag("#root"), describeTag("tbody")];
const TABLE_PARTS = new Set(["table", "thead", "tbody", "tfoot", "tr", "td", "th"]);
const LIST_ITEMS = new Set(["li", "dd", "dt"]);
/** Besides those of blocks, the end tags that close any block left open inside. */
const STRONG_ENDS = new Set(["a", "button", "noscript", "object", "select", "svg", "template", "video"]);
/** An end tag closes no more elements than this, so that a stray one costs little however deep it stands. */
const FARTHEST_END = 100;

/** Nests tags as browsers do, but moves no node: misnested formatting and strays in tables stay where they stand. */
export class TreeBuilder {
  readonly elements: Element[];
  private readonly markup: Markup;
  private current: Element;
  private depth = 0;
  private inPre = 0;
  private atLineStart = true;

  constructor(markup: Markup) {
    this.markup = markup;
    this.current = new Element(markup, ROOT, null, 0, 0);
    this.elements = [this.current];
  }

  text(start: number, end: number): void {
    if (this.atLineStart && this.inPre === 0) {
      const { bytes } = this.markup;
      while (start < end && (bytes[start] as number) <= 0x20) start++;
    }
    if (start >= end) return;
    this.append(new Text(this.current, start, end));
    this.atLineStart = false;
  }

  open(tag: Tag, attributesStart: number, isEmpty: boolean): void {
    if (this.current.name === "head" && !tag.isMetadata) this.pop();
    for (const name of tag.ends) this.closeNearest(name, name !== "a");
    if (tag.name === "tr" && this.current.name === "table") this.open(TBODY, this.markup.attributesEnd, false);
    if (this.elements.length > PAGE_LIMITS.elements) {
      throw new PageError("too_large", `The page has more than ${PAGE_LIMITS.elements} elements.`);
    }
    const element = new Element(this.markup, tag, this.current, this.elements.length, attributesStart);
    this.elements.push(element);
    this.append(element);
    this.atLineStart = tag.isBlock;
    if (isEmpty) return;
    this.current = element;
    if (tag.name === "pre") this.inPre++;
    if (++this.depth > PAGE_LIMITS.nesting) {
      throw new PageError("too_deep", `The page's elements are nested more than ${PAGE_LIMITS.nesting} deep.`);
    }
  }

  close({ name, isBlock, isHeading }: Tag): void {
    if (name === "body" || name === "html") return;
    if (name === this.current.name || (isHeading && this.current.tag.isHeading)) this.pop();
    else this.closeNearest(name, (isBlock && name !== "form") || STRONG_ENDS.has(name));
  }

  finish(): Element[] {
    while (this.depth > 0) this.pop();
    this.current.last = this.elements.length - 1;
    return this.elements;
  }

  /** Most elements have one child, and pushing it onto an empty array would make room for seventeen. */
  private append(node: Node): void {
    if (this.current.children.length === 0) this.current.children = [node];
    else this.current.children.push(node);
  }

  private closeNearest(name: string, crossesBlocks: boolean): void {
    let steps = 0;
    for (let open: Element | null = this.current; open && steps < FARTHEST_END; open = open.parent, steps++) {
      if (open.name === name) {
        for (; steps >= 0; steps--) this.pop();
        return;
      }
      if (open.tag.isBlock && (!crossesBlocks || shields(open.name, name))) return;
    }
  }

  private pop(): void {
    const { current } = this;
    current.last = this.elements.length - 1;
    if (current.name === "pre") this.inPre--;
    this.atLineStart = current.tag.isBlock;
    this.current = current.parent as Element;
    this.depth--;
  }
}

/** Whether an open block keeps a tag inside it from ending the element `name` outside it. */
function shields(block: string, name: string): boolean {
  if (name === "p") return true;
  if (TABLE_PARTS.has(name)) return block === "table";
  if (TABLE_PARTS.has(block)) return true;
  return LIST_ITEMS.has(name) && (block === "ul" || block === "ol" || block === "dl");
}
