import { isAscii, isUtf8 } from "node:buffer";
import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { FeedError } from "./feed-error.ts";
import type { FeedDocument } from "./format.ts";

const DECLARATION_WITHIN = 4096;
const UTF_8 = "UTF-8";

type Encoded = Pick<FeedDocument, "bytes" | "contentType">;

const bufferOf = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

const encodingOf = (buffer: Buffer, charset: string | undefined) =>
  getEncoding(prologOf(buffer), { transportLayerEncodingLabel: charset, defaultEncoding: UTF_8 });

/** Whether the label is one of the WHATWG Encoding Standard's. */
export function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

/** The document in UTF-8, by its byte order mark, else the header's charset, else its XML declaration. */
export function toUtf8({ bytes, contentType }: Encoded): Buffer {
  const buffer = bufferOf(bytes);
  const encoding = encodingOf(buffer, charsetOf(contentType));
  if (encoding === UTF_8) return buffer;
  try {
    return Buffer.from(decodeBuffer(buffer, { userEncoding: encoding, maxBytes: 3 }));
  } catch {
    throw new FeedError("encoding", "The document's character encoding is not supported.");
  }
}

/** Why the document's text may be garbled. `isInvalid` says that it was read as UTF-8, and is not. */
export function encodingFault({ bytes, contentType }: Encoded, isInvalid: boolean): string | null {
  const buffer = bufferOf(bytes);
  const charset = charsetOf(contentType);
  const used = encodingOf(buffer, charset);
  if (used === UTF_8 ? !isInvalid : isAscii(buffer)) return null;
  const own = encodingOf(buffer, undefined);
  const remedy = "Set the source's encoding to mend it.";
  if (used !== UTF_8 && isUtf8(buffer)) {
    const claim = own === used ? `The document declares ${used}` : `The server says ${charset}`;
    return `${claim}, but its bytes are UTF-8. They disagree, so some characters are garbled. ${remedy}`;
  }
  if (own !== used && own !== UTF_8) {
    return `The server says ${charset}, but the document declares ${own}. They disagree, so some characters may be lost. ${remedy}`;
  }
  return isInvalid
    ? `The document is not UTF-8 and declares no other encoding, so some characters are lost. ${remedy}`
    : null;
}

/** The sniffer sees a declaration only at the very start, and would let an entry's `<meta charset>` overrule it. */
function prologOf(buffer: Buffer): Buffer {
  const start = buffer.toString("latin1", 0, DECLARATION_WITHIN);
  const declaration = start.startsWith("\xef\xbb\xbf") ? 0 : Math.max(0, start.search(/<\?xml\s/));
  return buffer.subarray(declaration, Math.max(start.indexOf(">", declaration) + 1, 8));
}

export function charsetOf(contentType: string | null): string | undefined {
  // Servers send media types that no strict parser takes: twice over, or with nothing but the charset.
  return /(?:^|[;,\s])charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? "")?.[1];
}
