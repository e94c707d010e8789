import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { restButtons } from "./button.tsx";

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** `main` takes the width that the others leave. `actions` is a row of controls, with no visible heading. */
  as?: "main" | "number" | "actions";
  /** Left out on a narrow screen. */
  minor?: boolean;
  sort?: { direction: "ascending" | "descending" | undefined; toggle(): void };
}

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
}

const classOf = ({ as, minor }: Column<never>) => [as, minor && "minor"].filter(Boolean).join(" ");

function Heading({ column }: { column: Column<never> }) {
  const { name, sort, as } = column;
  return (
    <th scope="col" className={classOf(column)} aria-sort={sort?.direction}>
      {sort ? (
        <button type="button" onClick={sort.toggle}>
          {name}
          {sort.direction && (sort.direction === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        </button>
      ) : (
        <span className={as === "actions" ? "unseen" : undefined}>{name}</span>
      )}
    </th>
  );
}

/** When rows move under the pointer, the next click was meant for another row. */
function useRestOnShift(keys: (string | number)[]) {
  const table = useRef<HTMLTableElement>(null);
  const shown = useRef(keys);
  useLayoutEffect(() => {
    const hasShifted = shown.current.some((key, index) => key !== keys[index]);
    shown.current = keys;
    if (hasShifted && table.current?.matches(":hover")) restButtons();
  });
  return table;
}

export function Table<Row>({ rows, columns, keyOf }: Props<Row>) {
  const table = useRestOnShift(rows.map(keyOf));
  return (
    <table ref={table}>
      <thead>
        <tr>
          {columns.map((column) => (
            <Heading key={column.name} column={column} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map((column) => (
              <td key={column.name} className={classOf(column)}>
                {column.as === "actions" ? <div className="row">{column.cell(row)}</div> : column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A main cell: a name, and a quieter line under it. */
export function Named({ children, note, fault }: { children: ReactNode; note?: ReactNode; fault?: string | null }) {
  return (
    <>
      <div className="name clip">{children}</div>
      {(fault || note) && (
        <small className={fault ? "clip fault" : "clip"} title={fault ?? undefined}>
          {fault ?? note}
        </small>
      )}
    </>
  );
}
