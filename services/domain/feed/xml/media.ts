import type { Enclosure } from "../../../../schemas/item.ts";
import { enclosure, isImage } from "../enclosures.ts";
import { webUrl } from "../urls.ts";
import { attribute, baseOf, type Element, firstOf } from "./element.ts";
import { valueIn } from "./fields.ts";
import { vocabulary } from "./outline.ts";

const MEDIA_CONTENT = vocabulary("media:thumbnail media:description media:player");
export const MEDIA = {
  "media:content": MEDIA_CONTENT,
  "media:group": vocabulary("media:thumbnail media:description media:player media:title", {
    "media:content": MEDIA_CONTENT,
  }),
};

export interface Media {
  thumbnail: string | null;
  enclosures: Enclosure[];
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
    enclosures: [],
    descriptions: [],
    captions: [],
    title: undefined,
    hasPlayer: false,
  };
  const attached: Enclosure[] = [];
  const contents: Enclosure[] = [];
  let picture: string | null = null;

  function visit(parent: Element): void {
    let isCaption: boolean | undefined;
    for (const child of parent.children) {
      switch (child.name) {
        case "media:thumbnail":
          media.thumbnail ??= webUrl(attribute(child, "url") || valueIn(child), base);
          break;
        case "media:description":
          isCaption ??= showsOnlyPictures(parent);
          (isCaption ? media.captions : media.descriptions).push(child);
          break;
        case "media:title":
          media.title ??= child;
          break;
        case "media:player":
          media.hasPlayer = true;
          break;
        case "media:content": {
          const file = fileIn(child, "url", "fileSize", base);
          if (file) contents.push(file);
          if (file && isImage(file, attribute(child, "medium"))) picture ??= file.url;
          visit(child);
          break;
        }
        case "media:group":
          visit(child);
          break;
        case "enclosure":
        case "link": {
          const isLink = child.name === "link";
          if (isLink && attribute(child, "rel") !== "enclosure") break;
          const file = fileIn(child, isLink ? "href" : "url", "length", base);
          if (file) attached.push(file);
        }
      }
    }
  }
  visit(entry);

  media.thumbnail ??=
    picture ??
    attached.find((file) => isImage(file))?.url ??
    firstOf(entry, ["itunes:image"], (image) => webUrl(attribute(image, "href") || valueIn(image), base));
  media.enclosures = contents.length === 0 ? attached : attached.concat(contents);
  return media;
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
