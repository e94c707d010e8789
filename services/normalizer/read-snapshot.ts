import type { ReadingSettings } from "../../db/sources/readings.ts";
import { decodeBody } from "../../infra/http/content-encoding.ts";
import type { Snapshot } from "../../schemas/records.ts";
import { type FeedReading, readFeed } from "../domain/feed/index.ts";

/** Throws if the body cannot be decompressed or is no feed. */
export function readSnapshot(snapshot: Snapshot, source: ReadingSettings, known: Uint8Array | null): FeedReading {
  const document = {
    bytes: decodeBody(snapshot.body, snapshot.compression),
    url: snapshot.url,
    contentType: snapshot.headers["content-type"] ?? null,
  };
  const { id: sourceId, kind, identity, encoding, mapping, reader } = source;
  return readFeed(
    document,
    { sourceId, kind, identity, encoding, mapping, reader, fetchedAt: snapshot.observed_at / 1000 },
    known,
  );
}
