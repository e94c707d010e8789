import { type Query, QueryError } from "../../../domain/query/query.ts";
import { Problem } from "../../problem.ts";

/** Turns a query that cannot be read into a problem that carries the fault's position. */
export function readQuery(read: () => Query): Query {
  try {
    return read();
  } catch (error) {
    throw error instanceof QueryError ? new Problem(400, `${error.message}.`, { position: error.position }) : error;
  }
}
