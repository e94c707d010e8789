import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { InvalidArgumentError } from "commander";
import { decodeBody, tooLarge } from "../../../../infra/http/content-encoding.ts";
import type { FeedDocument } from "../../../domain/feed/format.ts";
import { FEED_LIMITS } from "../../../domain/feed/limits.ts";
import { webUrl } from "../../../domain/feed/urls.ts";
import { fileFault } from "../../file-fault.ts";
import { plain } from "../../plain.ts";

const LIMIT = FEED_LIMITS.documentBytes;

const isAddress = (input: string) => /^https?:\/\//i.test(input);

/** What to call an input in a message. An address may hold a password or a token. */
function nameOf(input: string): string {
  if (input === "-") return "standard input";
  return isAddress(input) ? input.replace(/(?<=\/\/)[^/]*@|\?.*/g, "") : input;
}

export function report(input: string, message: string): void {
  console.error(plain(`freshet: ${nameOf(input)}: ${message}`));
}

export function baseAddress(text: string): string {
  const url = webUrl(text);
  if (!url) throw new InvalidArgumentError("Expected an address that starts with http:// or https://.");
  return url;
}

/** An answer that is no success. Its body may say why. */
export class RefusedInput extends Error {
  readonly document: () => FeedDocument;

  constructor(status: number, document: () => FeedDocument) {
    super(`The server answered ${status}.`);
    this.document = document;
  }
}

/** Reads a file, an address or `-`, unpacking gzip. `followsIndex` reads the newest parts of an index of sitemaps at an address. */
export async function loadInput(input: string, { followsIndex = false } = {}): Promise<FeedDocument> {
  if (isAddress(input)) return download(input, followsIndex);
  try {
    const bytes = input === "-" ? await readAll(process.stdin) : await readPath(input);
    return { bytes: decodeBody(bytes, null, LIMIT), url: null, contentType: null };
  } catch (error) {
    const fault = fileFault(error);
    if (!fault) throw error;
    throw new Error(existsSync(input) ? fault : `${fault} An address must start with http:// or https://.`);
  }
}

function readPath(path: string): Buffer | Promise<Buffer> {
  const file = statSync(path);
  if (file.size > LIMIT) throw tooLarge(LIMIT);
  // A pipe has no size to check beforehand.
  return file.isFile() ? readFileSync(path) : readAll(createReadStream(path));
}

async function readAll(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > LIMIT) throw tooLarge(LIMIT);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function download(address: string, followsIndex: boolean): Promise<FeedDocument> {
  // These take longer to load than a file takes to normalize.
  const [{ createHttpClient }, { readSettings }] = await Promise.all([
    import("../../../../infra/http/client.ts"),
    import("../../../../infra/runtime/settings/index.ts"),
  ]);
  const allowPrivate = readSettings(process.env).FRESHET_ALLOW_PRIVATE;
  const http = createHttpClient({ allowPrivate, trustedUrls: [address] });
  try {
    const response = await http.get(address, { maxBytes: LIMIT });
    const contentType = response.headers["content-type"] ?? null;
    const document = () => ({ bytes: response.bytes(), url: response.url, contentType });
    if (response.status < 200 || response.status > 299) throw new RefusedInput(response.status, document);
    const page = document();
    if (!followsIndex) return page;
    const { newestPartsOrSelf } = await import("../../../runtime/sources/sitemap-index.ts");
    return await newestPartsOrSelf(http, address, page, {});
  } finally {
    await http.close();
  }
}
