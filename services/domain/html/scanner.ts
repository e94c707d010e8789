import { extendKey } from "../feed/text/html-tags.ts";
import type { Element, Markup } from "./nodes.ts";
import { describeTag, type Tag, USUAL_TAGS } from "./tags.ts";
import { TreeBuilder } from "./tree-builder.ts";

const [GT, SLASH, EQUALS, SPACE, BANG, QUESTION, QUOTE, APOSTROPHE] = [0x3e, 0x2f, 0x3d, 0x20, 0x21, 0x3f, 0x22, 0x27];
const isLetter = (byte: number) => ((byte | 0x20) - 0x61) >>> 0 < 26;
const endsName = (byte: number) => byte <= SPACE || byte === GT || byte === SLASH;
/** Attributes past these are ignored, so that looking one up is quick. */
const MOST_ATTRIBUTES = 100;

/**
 * Finds the tags in a page's UTF-8, in one pass. Most of a page is scripts, styles and attribute values, which this
 * steps over with `indexOf` where a general parser would look at each character.
 */
export class Scanner {
  private readonly markup: Markup;
  private readonly tree: TreeBuilder;
  private readonly unusualTags = new Map<string, Tag>();
  private at = 0;

  constructor(bytes: Buffer) {
    this.markup = { bytes, view: bytes.toString("latin1"), attributes: new Int32Array(4096), attributesEnd: 0 };
    this.tree = new TreeBuilder(this.markup);
  }

  /** The root, and then every element in the order of its start tag. */
  scan(): Element[] {
    const { bytes, view } = this.markup;
    let textStart = view.startsWith("\xef\xbb\xbf") ? 3 : 0;
    for (let lt = view.indexOf("<"); lt >= 0 && lt + 1 < view.length; lt = view.indexOf("<", this.at)) {
      const next = bytes[lt + 1] as number;
      this.at = lt + 1;
      if (!isLetter(next) && next !== SLASH && next !== BANG && next !== QUESTION) continue;
      if (lt > textStart) this.tree.text(textStart, lt);
      if (isLetter(next)) this.startTag();
      else if (next === SLASH) this.endTag();
      else this.skipPast(view.startsWith("!--", this.at) ? "-->" : ">");
      textStart = this.at;
    }
    this.tree.text(textStart, view.length);
    return this.tree.finish();
  }

  private startTag(): void {
    const tag = this.name();
    const attributesStart = this.markup.attributesEnd;
    // Browsers ignore the slash of `<div/>` and `<a/>`. Elsewhere it is SVG or XHTML, and is meant.
    const isEmpty = (this.attributes() && (tag.isRaw || !(tag.isBlock || tag.name === "a"))) || tag.isVoid;
    this.tree.open(tag, attributesStart, isEmpty);
    if (tag.isRaw && !isEmpty) this.rawText(tag);
  }

  private endTag(): void {
    this.at++;
    this.tree.close(this.name());
    if (this.markup.bytes[this.at] === GT) this.at++;
    else this.skipPast(">");
  }

  private name(): Tag {
    const { bytes, view } = this.markup;
    const start = this.at;
    let key = 0;
    let i = start;
    for (; i < view.length && !endsName(bytes[i] as number); i++) key = extendKey(key, bytes[i] as number);
    this.at = i;
    const usual = USUAL_TAGS.get(key);
    if (usual?.name.length === i - start) return usual;
    const name = view.slice(start, i).toLowerCase();
    if (!this.unusualTags.has(name)) this.unusualTags.set(name, describeTag(name));
    return this.unusualTags.get(name) as Tag;
  }

  /** Notes where the attributes are, moves past the tag, and says whether it ended with a slash. */
  private attributes(): boolean {
    const { bytes, view } = this.markup;
    const end = view.length;
    let i = this.at;
    for (let count = 0; ; count++) {
      const gap = i;
      while (i < end && ((bytes[i] as number) <= SPACE || bytes[i] === SLASH)) i++;
      if (i >= end || bytes[i] === GT) {
        this.at = Math.min(i + 1, end);
        return i > gap && bytes[i - 1] === SLASH;
      }
      const nameStart = i++;
      while (i < end && !endsName(bytes[i] as number) && bytes[i] !== EQUALS) i++;
      const nameEnd = i;
      let valueStart = i;
      let valueEnd = i;
      while (i < end && (bytes[i] as number) <= SPACE) i++;
      if (i < end && bytes[i] === EQUALS) {
        for (i++; i < end && (bytes[i] as number) <= SPACE; ) i++;
        const quote = bytes[i];
        if (quote === QUOTE || quote === APOSTROPHE) {
          valueStart = i + 1;
          valueEnd = view.indexOf(quote === QUOTE ? '"' : "'", valueStart);
          if (valueEnd < 0) valueEnd = end;
          i = valueEnd + 1;
        } else {
          for (valueStart = i; i < end && (bytes[i] as number) > SPACE && bytes[i] !== GT; ) i++;
          valueEnd = i;
        }
      }
      if (count < MOST_ATTRIBUTES) this.note(nameStart, nameEnd, valueStart, valueEnd);
    }
  }

  private note(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): void {
    const { markup } = this;
    const at = markup.attributesEnd;
    if (at === markup.attributes.length) {
      const larger = new Int32Array(4 * at);
      larger.set(markup.attributes);
      markup.attributes = larger;
    }
    markup.attributes[at] = nameStart;
    markup.attributes[at + 1] = nameEnd;
    markup.attributes[at + 2] = valueStart;
    markup.attributes[at + 3] = valueEnd;
    markup.attributesEnd = at + 4;
  }

  private rawText({ name }: Tag): void {
    const { bytes, view } = this.markup;
    let end = view.indexOf("</", this.at);
    for (; end >= 0; end = view.indexOf("</", end + 2)) {
      let i = 0;
      while (i < name.length && ((bytes[end + 2 + i] ?? 0) | 0x20) === name.charCodeAt(i)) i++;
      if (i === name.length && endsName(bytes[end + 2 + i] ?? GT)) break;
    }
    if (end < 0) end = view.length;
    this.tree.text(this.at, end);
    this.at = end;
  }

  private skipPast(mark: string): void {
    const found = this.markup.view.indexOf(mark, this.at);
    this.at = found < 0 ? this.markup.view.length : found + mark.length;
  }
}
