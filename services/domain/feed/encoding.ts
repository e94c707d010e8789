import { decodeBuffer, getEncoding } from "encoding-sniffer";
import { FeedError } from "./feed-error.ts";
import type { FeedDocument } from "./format.ts";

const DECLARATION_WITHIN = 4096;

/** The document in UTF-8, by its byte order mark, else the header's charset, else its XML declaration. */
export function toUtf8({ bytes, contentType }: Pick<FeedDocument, "bytes" | "contentType">): Buffer {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding = getEncoding(prologOf(buffer), {
    transportLayerEncodingLabel: charsetOf(contentType),
    defaultEncoding: "utf-8",
  });
  if (encoding.toLowerCase() === "utf-8") return buffer;
  try {
    return Buffer.from(decodeBuffer(buffer, { userEncoding: encoding, maxBytes: 3 }));
  } catch {
    throw new FeedError("encoding", "The document's character encoding is not supported.");
  }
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
