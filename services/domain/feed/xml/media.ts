import type { Enclosure } from "../../../../schemas/item.ts";
import { enclosure, isImage } from "../enclosures.ts";
import { webUrl } from "../urls.ts";
import { attribute, baseOf, firstOf } from "./element.ts";
import { valueIn } from "./fields.ts";
import { type Element, vocabulary } from "./outline.ts";

const MEDIA_CONTENT = vocabulary("media:thumbnail media:description media:player");
export const MEDIA = {
  "media:content": MEDIA_CONTENT,
  "media:group": vocabulary("media:thumbnail media:description media:player media:title", {
    "media:content": MEDIA_CONTENT,
  }),
};

export interface Media {
  thumbnail: string | null;
  /** The first image among the `media:content`. */
  picture: string | null;
  /** RSS enclosures and Atom's links to one. */
  attached: Enclosure[];
  contents: Enclosure[];
  /** Descriptions of what the entry plays, which come before its own text. */
  descriptions: Element[];
  /** Descriptions of a picture, which come last. */
  captions: Element[];
  title: Element | undefined;
  hasPlayer: boolean;
}

export function readMedia(entry: Element, base: string | null): Media {
  const media: Media = {
    thumbnail: null,
    picture: null,
    attached: [],
    contents: [],
    descriptions: [],
    captions: [],
    title: undefined,
    hasPlayer: false,
  };
  collect(media, entry, base);
  media.thumbnail ??=
    media.picture ??
    media.attached.find((file) => isImage(file))?.url ??
    firstOf(entry, ["itunes:image"], (image) => webUrl(attribute(image, "href") || valueIn(image), base));
  return media;
}

function collect(media: Media, parent: Element, base: string | null): void {
  let isCaption: boolean | undefined;
  for (const child of parent.children) {
    const { name } = child;
    if (name === "media:thumbnail") media.thumbnail ??= webUrl(attribute(child, "url") || valueIn(child), base);
    else if (name === "media:title") media.title ??= child;
    else if (name === "media:player") media.hasPlayer = true;
    else if (name === "media:group") collect(media, child, base);
    else if (name === "media:description") {
      isCaption ??= showsOnlyPictures(parent);
      (isCaption ? media.captions : media.descriptions).push(child);
    } else if (name === "media:content") {
      const file = fileIn(child, "url", "fileSize", base);
      if (file) media.contents.push(file);
      if (file && isImage(file, attribute(child, "medium"))) media.picture ??= file.url;
      collect(media, child, base);
    } else if (name === "enclosure" || (name === "link" && attribute(child, "rel") === "enclosure")) {
      const file = fileIn(child, name === "link" ? "href" : "url", "length", base);
      if (file) media.attached.push(file);
    }
  }
}

function fileIn(element: Element, address: string, size: string, base: string | null): Enclosure | null {
  const url = webUrl(attribute(element, address), baseOf(element, base));
  return enclosure(url, attribute(element, "type"), attribute(element, size));
}

function isPlayable(content: Element): boolean {
  return /^(?:video|audio|application\/x-shockwave)/i.test(attribute(content, "medium") || attribute(content, "type"));
}

/** Whether a description among this element's children is about a picture. */
function showsOnlyPictures(parent: Element): boolean {
  if (parent.name === "media:content") return !isPlayable(parent);
  const files = parent.children.filter(({ name }) => name === "media:content" || name === "enclosure");
  return files.length > 0 && !files.some(isPlayable);
}
