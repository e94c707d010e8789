import { type ReactNode, useEffect, useRef } from "react";
import { type Answer, Loaded } from "./states.tsx";

interface ListAnswer<Row> extends Answer<{ pages: { data: Row[] }[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  isPlaceholderData: boolean;
  fetchNextPage(): unknown;
}

interface PagedProps<Row> {
  answer: ListAnswer<Row>;
  empty: ReactNode;
  children(rows: Row[]): ReactNode;
}

/** New rows come above "Show more", where Tab would skip them, so the focus moves to the first. */
function useFocusOnNewRows(isFetching: boolean) {
  const list = useRef<HTMLDivElement>(null);
  const earlier = useRef<Set<HTMLElement>>(null);
  const stops = () => [...(list.current?.querySelectorAll<HTMLElement>("a, button, input") ?? [])];
  useEffect(() => {
    const known = earlier.current;
    const first = known && !isFetching && stops().find((stop) => !known.has(stop));
    if (!first) return;
    earlier.current = null;
    // Not if the person has moved on meanwhile.
    if (document.activeElement?.matches("body, .more")) first.focus({ preventScroll: true });
  });
  function noteRows() {
    earlier.current = new Set(stops());
  }
  return { list, noteRows };
}

export function Paged<Row>({ answer, empty, children }: PagedProps<Row>) {
  const { list, noteRows } = useFocusOnNewRows(answer.isFetchingNextPage);
  function showMore() {
    if (answer.isFetchingNextPage) return;
    noteRows();
    answer.fetchNextPage();
  }
  return (
    <Loaded answer={answer}>
      {({ pages }) => {
        const rows = pages.flatMap((page) => page.data);
        return (
          <div ref={list} aria-busy={answer.isPlaceholderData}>
            {rows.length > 0 ? children(rows) : !answer.hasNextPage && empty}
            {answer.hasNextPage && (
              <button className="more" type="button" onClick={showMore}>
                {answer.isFetchingNextPage
                  ? "Loading…"
                  : rows.length > 0
                    ? "Show more"
                    : "Nothing so far. Look further"}
              </button>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
