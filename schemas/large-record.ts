// A record that is too large for its topic is stored as parts, and then a stand-in: the same record with its longest
// fields cut, which any consumer can read, and a header that says where the parts are.
import { hash } from "node:crypto";
import { z } from "zod";
import type { Codec } from "./codec.ts";
import type { Position, SchemaName } from "./records.ts";
import type { IncomingRecord, OutgoingRecord } from "./topics.ts";

/** Above the largest document that the fetcher takes. */
export const MAX_WHOLE_BYTES = 70_000_000;
export const PART_HEADER = "freshet.part";
const POINTER_HEADER = "freshet.parts";

const KEPT_HEADER_BYTES = 1000;
/** No id, title or summary is longer. */
const SHORTEST_CUT = 1024;
/** Half of a JSON text would break the reader that parses it. */
const JSON_FIELDS = ["structured", "mapping"];

const count = z.int().min(0);
const pointerShape = z.object({
  parts: z.array(z.object({ partition: count, offset: count })).max(2000),
  /** The parts, joined, are the value and then each header's value. These are the headers' names and lengths. */
  headers: z.array(z.tuple([z.string(), count])),
  sha256: z.string(),
});

type Pointer = z.infer<typeof pointerShape>;
type Layout = Omit<Pointer, "parts">;

export const isPart = ({ headers }: IncomingRecord) => headers[PART_HEADER] !== undefined;
export const isStandIn = ({ headers }: IncomingRecord) => headers[POINTER_HEADER] !== undefined;

function shortened(value: unknown, length: number, field = ""): unknown {
  if (Buffer.isBuffer(value)) return value.length > length ? Buffer.alloc(0) : value;
  if (typeof value === "string" && value.length > length)
    return JSON_FIELDS.includes(field) ? null : value.slice(0, length);
  if (Array.isArray(value)) return value.slice(0, Math.ceil(length / 500)).map((each) => shortened(each, length));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, shortened(each, length, name)]));
}

/** A value that cannot be decoded, or cut to fit, is left empty. */
export async function standInFor(
  codec: Codec,
  schema: SchemaName,
  { key, value, headers = {} }: OutgoingRecord,
  maxBytes: number,
): Promise<OutgoingRecord> {
  const small = Object.fromEntries(Object.entries(headers).filter(([, bytes]) => bytes.length <= KEPT_HEADER_BYTES));
  if (!value || value.length <= maxBytes) return { key, value, headers: small };
  const decoded = await codec.decode(schema, value).catch(() => undefined);
  for (let length = Math.floor(maxBytes * 0.9); decoded && length >= SHORTEST_CUT; length >>= 1) {
    const cut = codec.encode(schema, shortened(decoded, length) as typeof decoded);
    if (cut.length <= maxBytes) return { key, value: cut, headers: small };
  }
  return { key, value: Buffer.alloc(0), headers: small };
}

export function cutUp({ value, headers = {} }: OutgoingRecord, partBytes: number): { parts: Buffer[]; layout: Layout } {
  const whole = Buffer.concat([value ?? Buffer.alloc(0), ...Object.values(headers)]);
  const size = Math.floor(partBytes);
  return {
    parts: Array.from({ length: Math.ceil(whole.length / size) }, (_, n) => whole.subarray(n * size, (n + 1) * size)),
    layout: {
      headers: Object.entries(headers).map(([name, bytes]) => [name, bytes.length]),
      sha256: hash("sha256", whole),
    },
  };
}

export function pointingAt(standIn: OutgoingRecord, layout: Layout, parts: Position[]): OutgoingRecord {
  const pointer = Buffer.from(JSON.stringify({ parts, ...layout }));
  return { ...standIn, headers: { ...standIn.headers, [POINTER_HEADER]: pointer } };
}

/** Undefined if the header is not one that freshet wrote. */
export function pointerOf({ headers }: IncomingRecord): Pointer | undefined {
  try {
    return pointerShape.parse(JSON.parse(String(headers[POINTER_HEADER])));
  } catch {
    return undefined;
  }
}

/** Undefined if these are not the record's parts, as in a topic that was made anew. */
export function joinUp(
  layout: Layout,
  parts: Buffer[],
): { value: Buffer; headers: Record<string, Buffer> } | undefined {
  const whole = Buffer.concat(parts);
  if (hash("sha256", whole) !== layout.sha256) return undefined;
  let end = layout.headers.reduce((rest, [, length]) => rest - length, whole.length);
  const value = whole.subarray(0, end);
  const headers = layout.headers.map(([name, length]) => {
    end += length;
    return [name, whole.subarray(end - length, end)];
  });
  return { value, headers: Object.fromEntries(headers) };
}
