import { QueryError } from "../../../domain/query/query.ts";
import { WordingError } from "../../../domain/rules/wording.ts";
import { faultyField, faultyFields, Problem } from "../../problem.ts";

/** Turns what cannot be read into a problem. For a mistake in `query`, that has the query and a position in it. */
export function readQuery<Read>(field: string, query: string | null, read: () => Read): Read {
  try {
    return read();
  } catch (error) {
    if (error instanceof WordingError) throw faultyField(error.field, error.message);
    if (!(error instanceof QueryError)) throw error;
    const { list, reason, position, message } = error;
    const { extensions } = faultyFields([{ field: list ?? field, complaint: reason }]);
    throw new Problem(400, `${message}.`, { ...extensions, position, ...(!list && { query }) });
  }
}
