import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import type { ByteString } from "../feed/byte-view.ts";
import type { Tag } from "./tags.ts";

/** A page's bytes. Nodes hold only positions in them, so that nothing is decoded until it is asked for. */
export interface Markup {
  bytes: Buffer;
  view: ByteString;
  /** Four numbers for each attribute: where its name starts and ends, and where its value does. */
  attributes: Int32Array;
  /** How many of those numbers are in use. */
  attributesEnd: number;
}

export type Node = Element | Text;

const NO_CHILDREN: Node[] = [];

export class Text {
  readonly parent: Element;
  readonly start: number;
  readonly end: number;

  constructor(parent: Element, start: number, end: number) {
    this.parent = parent;
    this.start = start;
    this.end = end;
  }

  /** As written, with its white space. A script's references are not decoded. */
  get text(): string {
    const text = this.parent.markup.bytes.toString("utf8", this.start, this.end);
    return text.includes("&") && this.parent.name !== "script" ? decodeHTML(text) : text;
  }
}

export class Element {
  readonly markup: Markup;
  readonly tag: Tag;
  /** In lower case. */
  readonly name: string;
  readonly parent: Element | null;
  children: Node[] = NO_CHILDREN;
  /** Its place in `Page.elements`. Its descendants follow it there, up to and including `last`. */
  readonly index: number;
  last: number;
  private readonly attributesStart: number;
  private readonly attributesEnd: number;

  constructor(markup: Markup, tag: Tag, parent: Element | null, index: number, attributesStart: number) {
    this.markup = markup;
    this.tag = tag;
    this.name = tag.name;
    this.parent = parent;
    this.index = index;
    this.last = index;
    this.attributesStart = attributesStart;
    this.attributesEnd = markup.attributesEnd;
  }

  get hasAttributes(): boolean {
    return this.attributesEnd > this.attributesStart;
  }

  /** The value of an attribute, whose name is given in lower case. */
  attribute(name: string): string | undefined {
    const at = this.attributeAt(name);
    if (at < 0) return undefined;
    const { bytes, attributes } = this.markup;
    const value = bytes.toString("utf8", attributes[at + 2], attributes[at + 3]);
    return value.includes("&") ? decodeHTMLAttribute(value) : value;
  }

  /** The value undecoded, or "". It is quicker, and for comparing with ASCII only: keeping it keeps the whole page. */
  rawAttribute(name: string): ByteString {
    const at = this.attributeAt(name);
    const { view, attributes } = this.markup;
    return at < 0 ? "" : view.slice(attributes[at + 2], attributes[at + 3]);
  }

  has(name: string): boolean {
    return this.attributeAt(name) >= 0;
  }

  /** Whether the other is this element or is inside it. */
  contains(other: Element): boolean {
    return other.index >= this.index && other.index <= this.last;
  }

  /** Where in `markup.attributes` an attribute is, or -1. */
  attributeAt(name: string): number {
    const { bytes, attributes } = this.markup;
    for (let at = this.attributesStart; at < this.attributesEnd; at += 4) {
      const start = attributes[at] as number;
      if ((attributes[at + 1] as number) - start !== name.length) continue;
      let i = 0;
      while (i < name.length && ((bytes[start + i] as number) | 0x20) === (name.charCodeAt(i) | 0x20)) i++;
      if (i === name.length) return at;
    }
    return -1;
  }
}
