import type { Sieve } from "../../services/domain/search/sieve.ts";

/** The columns of `text` are those that a Document reads its title and text from. */
const COLUMNS = { url: ["url"], language: ["language"], text: ["title", "summary", "full_text"] };

/** Tests `revisions r` against a sieve, whose `sieveParameters` are numbered from `first`. */
export const throughSieve = (first: number): string =>
  Object.values(COLUMNS)
    .map((columns, index) => {
      const pieces = `$${first + index}::text[]`;
      return `(${pieces} IS NULL OR ${columns.map((column) => `r.${column} COLLATE "C" ILIKE ANY(${pieces})`).join(" OR ")})`;
    })
    .join(" AND ");

const containing = (pieces?: string[] | null) => pieces?.map((piece) => `%${piece.replace(/[\\%_]/g, "\\$&")}%`);

export const sieveParameters = (sieve: Sieve | null) => [sieve?.url, sieve?.language, sieve?.text].map(containing);
