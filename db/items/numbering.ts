// How changes get their numbers. The functions that this calls are in migration 0036.
import { bigintArray } from "../columns.ts";
import { onlyRow, type Queryable, type Transaction } from "../database.ts";

/** The first of a run of numbers, and the time that their changes bear. Times rise with the numbers. */
export interface Numbers {
  first: number;
  now: Date;
}

/** Gives numbers to changes of these sources. */
export type Numbering = (count: number, sourceIds: number[]) => Promise<Numbers>;

/** For a transaction that has called `reserve_changes`. It must then wait for nothing, since later writers wait for it. */
export function commitInTurn(tx: Transaction, first: number, count: number): void {
  tx.atCommit(`SELECT commit_changes(${first}, ${count})`);
}

export const besideOtherWriters =
  (tx: Transaction): Numbering =>
  async (count, sourceIds) => {
    const numbers = onlyRow(
      await tx.query<Numbers>("SELECT first_seq AS first, reserved_at AS now FROM reserve_changes($1, $2)", [
        count,
        bigintArray(sourceIds),
      ]),
    );
    commitInTurn(tx, numbers.first, count);
    return numbers;
  };

/** For a rebuild, which has locked every other writer out and must see the counter move before it commits. */
export const asOnlyWriter =
  (tx: Queryable): Numbering =>
  async (count) =>
    onlyRow(
      await tx.query<Numbers>(
        "UPDATE change_counter SET last_seq = last_seq + $1 RETURNING last_seq - $1 + 1 AS first, clock_timestamp() AS now",
        [count],
      ),
    );
