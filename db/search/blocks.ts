// The rows of search_blocks, which hold the segments' postings.
import { type Block, NO_MORE_KEYS, type Postings } from "../../services/domain/search/postings.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";

/** Takes `blockParameters`. */
export const INSERT_BLOCKS = `
  INSERT INTO search_blocks (segment_id, last_key, previous_key, bytes)
  SELECT $1::uuid, last_key, lag(last_key, 1, -1) OVER (), substr($2::bytea, lag(ending, 1, 0) OVER () + 1, ending - lag(ending, 1, 0) OVER ())
  FROM unnest($3::bigint[]::integer[], $4::bigint[]::integer[]) AS block (last_key, ending)`;

export const blockParameters = (segmentId: string, postings: Postings | null) => [
  segmentId,
  postings?.bytes,
  bigintArray(postings?.lastKeys ?? []),
  bigintArray(postings?.ends ?? []),
];

/** The keys from `from` to `to` in one segment. */
export interface Stretch {
  segmentId: string;
  from: number;
  to: number;
}

interface BlockRow {
  place: number;
  last_key: number;
  previous_key: number;
  bytes: string;
}

/** For each stretch, the blocks that hold its keys, in order. */
export async function readBlocks(db: Queryable, stretches: Stretch[]): Promise<Block[][]> {
  const blocks = stretches.map((): Block[] => []);
  if (stretches.length === 0) return blocks;
  // pg reads bytea as hexadecimal, which is half as long again as base64.
  const rows = await db.query<BlockRow>(
    `SELECT place::integer, last_key, previous_key, encode(bytes, 'base64') AS bytes
     FROM unnest($1::uuid[], $2::integer[], $3::integer[]) WITH ORDINALITY AS s (id, low, high, place), LATERAL (
       (SELECT * FROM search_blocks WHERE segment_id = s.id AND last_key >= low AND last_key < high AND low < high OFFSET 0)
       UNION ALL (SELECT * FROM search_blocks WHERE segment_id = s.id AND last_key >= high ORDER BY last_key LIMIT 1)
     ) block`,
    [stretches.map(({ segmentId }) => segmentId), stretches.map(({ from }) => from), stretches.map(({ to }) => to)],
  );
  for (const { place, previous_key, bytes } of rows.sort((a, b) => a.last_key - b.last_key)) {
    blocks[place - 1]?.push({ previousKey: previous_key, bytes: Buffer.from(bytes, "base64") });
  }
  return blocks;
}

/** Cuts all keys into ranges, of which these segments together have about `blocks` blocks each. */
export async function cutKeys(db: Queryable, segmentIds: string[], blocks: number): Promise<[number, number][]> {
  const rows = await db.query<{ last_key: number }>(
    `SELECT DISTINCT last_key
     FROM (SELECT last_key, row_number() OVER (ORDER BY last_key) AS place FROM search_blocks WHERE segment_id = ANY($1)) block
     WHERE place % $2 = 0 ORDER BY last_key`,
    [segmentIds, blocks],
  );
  const ends = [...rows.map(({ last_key }) => last_key), NO_MORE_KEYS - 1];
  return ends.map((end, at) => [(ends[at - 1] ?? -1) + 1, end]);
}
