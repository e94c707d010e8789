import { messageOf } from "../../infra/runtime/errors.ts";
import type { Page } from "../api/paging.ts";
import type { DataOptions } from "./options.ts";
import { findApi } from "./target.ts";

export type Query = Record<string, string | number | boolean | (string | number)[] | undefined>;

/** A type as it is after a trip through JSON. */
export type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Wire<Value[Key]> }
    : Value;

export class ApiError extends Error {
  readonly status: number;
  readonly problem: Record<string, unknown>;

  constructor(status: number, problem: Record<string, unknown>) {
    super(String(problem.detail ?? `The API answered ${status}.`));
    this.status = status;
    this.problem = problem;
  }
}

/** Paths are relative to /api/v1. An answer that is not a success throws an ApiError. */
export interface ApiClient {
  /** For bodies and answers that are not JSON. */
  send(path: string, init: RequestInit, query?: Query): Promise<Response>;
  get<Answer>(path: string, query?: Query): Promise<Answer>;
  post<Answer>(path: string, body?: unknown): Promise<Answer>;
  patch<Answer>(path: string, body: unknown): Promise<Answer>;
  delete<Answer>(path: string, query?: Query): Promise<Answer>;
  /** Follows a list's pages until it ends or has given `most` rows. */
  list<Row>(path: string, query?: Query, most?: number): Promise<Row[]>;
}

const PAGE_ROWS = 1000;

export function createApiClient({ url, key }: { url: string; key: string }): ApiClient {
  async function send(path: string, init: RequestInit, query: Query = {}): Promise<Response> {
    const address = new URL(`${url.replace(/\/+$/, "")}/api/v1${path}`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) address.searchParams.append(name, String(value));
    }
    // Header values are Latin-1, and a bootstrap key may be any text.
    const headers = { authorization: `Bearer ${Buffer.from(key).toString("latin1")}`, ...init.headers };
    const response = await fetch(address, { ...init, headers }).catch((error) => {
      throw new Error(`Cannot reach freshet at ${address.origin} (${messageOf(error.cause ?? error)}).`);
    });
    if (response.ok) return response;
    throw new ApiError(response.status, (await response.json().catch(() => ({}))) as Record<string, unknown>);
  }

  async function json<Answer>(method: string, path: string, body?: unknown, query?: Query): Promise<Answer> {
    const content =
      body === undefined ? {} : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    const text = await (await send(path, { method, ...content }, query)).text();
    return text ? JSON.parse(text) : (undefined as Answer);
  }

  return {
    send,
    get: (path, query) => json("GET", path, undefined, query),
    post: (path, body) => json("POST", path, body),
    patch: (path, body) => json("PATCH", path, body),
    delete: (path, query) => json("DELETE", path, undefined, query),
    async list<Row>(path: string, query: Query = {}, most = Number.POSITIVE_INFINITY) {
      const rows: Row[] = [];
      let cursor: string | undefined;
      do {
        const limit = Math.min(PAGE_ROWS, most - rows.length);
        const page = await json<Page<Row>>("GET", path, undefined, { ...query, limit, cursor });
        rows.push(...page.data);
        cursor = page.next_cursor ?? undefined;
      } while (cursor && rows.length < most);
      return rows;
    },
  };
}

export function connectApi(options: DataOptions): ApiClient {
  return createApiClient(findApi(options));
}
