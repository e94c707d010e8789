import { LRUCache } from "lru-cache";
import type { Position } from "../../services/domain/search/candidates.ts";
import type { IndexView } from "../../services/domain/search/stored-segment.ts";
import { type Route, Walk } from "../../services/domain/search/walk.ts";
import { atOneMoment, type Database, type Queryable } from "../database.ts";
import { viewIndex } from "./view.ts";

/** Enough for the item tables of a trend over a million and a half items. */
const REMEMBERED_BYTES = 48 * 1024 * 1024;
const BYTES_TO_REMEMBER_ONE = 400;
/** A pass over the index lists more than was asked for, and each more than the last, so that few searches need many. */
const LOOK_AHEAD = { first: 2, growth: 4, most: 8000 };

/** Reads the search index, and keeps the parts that it read last in a fixed amount of memory. */
export class SegmentReader {
  readonly #db: Database;
  readonly #memory = new LRUCache<string, ArrayBuffer>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: ({ byteLength }) => byteLength + BYTES_TO_REMEMBER_ONE,
  });

  constructor(db: Database) {
    this.#db = db;
  }

  /** Lends the tenant's index, and a connection that sees the same moment. */
  view<Result>(tenantId: string, read: (view: IndexView, tx: Queryable) => Promise<Result>): Promise<Result> {
    return atOneMoment(this.#db, async (tx) => read(await viewIndex(tx, tenantId, this.#memory), tx));
  }

  /** Gives a function that returns the next `count` candidates each time, or fewer at the end. */
  walk(tenantId: string, route: Route): (count: number) => Promise<Position[]> {
    const walk = new Walk(route);
    const listed: Position[] = [];
    let [asked, isExhausted] = [0, false];
    return async (count) => {
      if (listed.length < count && !isExhausted) {
        asked = Math.max(LOOK_AHEAD.first * count, Math.min(LOOK_AHEAD.most, LOOK_AHEAD.growth * asked));
        const more = await this.view(tenantId, (view) => walk.next(view, asked));
        listed.push(...more);
        isExhausted = more.length < asked;
      }
      return listed.splice(0, count);
    };
  }
}
