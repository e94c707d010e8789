import Table from "cli-table3";
import { plain } from "./plain.ts";

/** A heading, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => unknown>;

const CELL_CHARACTERS = 70;
// cli-table3's layout time grows with the square of the number of rows.
const ROWS_PER_TABLE = 200;
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
const borderless = {
  chars: { ...Object.fromEntries(BORDERS.split(" ").map((name) => [name, ""])), middle: "  " },
  style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
};

function cell(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(cell).join(", ");
  return plain(typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? ""));
}

function shortened(text: string): string {
  const characters = [...text];
  return characters.length > CELL_CHARACTERS ? `${characters.slice(0, CELL_CHARACTERS - 1).join("")}…` : text;
}

function printRows(rows: string[][]): void {
  const table = new Table(borderless);
  table.push(...rows);
  console.log(table.toString().replace(/ +$/gm, ""));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

export function printTable<Row>(rows: Row[], columns: Columns<Row>, whenEmpty = "None."): void {
  if (rows.length === 0) console.log(whenEmpty);
  const head = Object.keys(columns).map((heading) => heading.toUpperCase());
  const cellsOf = (row: Row) => Object.values(columns).map((pick) => shortened(cell(pick(row))));
  for (let start = 0; start < rows.length; start += ROWS_PER_TABLE) {
    printRows([head, ...rows.slice(start, start + ROWS_PER_TABLE).map(cellsOf)]);
  }
}

/** One thing, a field to a line. Empty fields are left out. */
export function printFields(fields: object): void {
  const rows = Object.entries(fields).map(([name, value]) => [name, cell(value)]);
  printRows(rows.filter(([, value]) => value !== ""));
}
