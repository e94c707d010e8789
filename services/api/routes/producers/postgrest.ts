// The conventions of PostgREST that its clients rely on for an insert.
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { Unavailable } from "../../../../infra/runtime/errors.ts";
import { ASSIGNED_FIELDS, ITEM_FIELDS, RowError } from "../../../domain/producers/rows.ts";
import { answerWithProblem, Problem, toProblem } from "../../problem.ts";
import type { Resolution } from "./write-items.ts";

const COLUMNS: string[] = [...ASSIGNED_FIELDS, ...ITEM_FIELDS];
const ROW_STATUS: Record<string, number> = { "42501": 403, "23505": 409 };
const USUAL_CODE: Record<number, string> = {
  400: "PGRST102",
  401: "PGRST301",
  403: "42501",
  415: "PGRST107",
  503: "PGRST000",
};
const RESOLUTIONS: Record<string, Resolution> = {
  "resolution=ignore-duplicates": "ignore",
  "resolution=merge-duplicates": "merge",
};

export const refusal = (status: number, code: string, message: string) => new Problem(status, message, { code });

function asProblem(error: FastifyError): Problem | undefined {
  if (error instanceof RowError) {
    const { code, row, field } = error;
    return new Problem(ROW_STATUS[code] ?? 400, error.message, { code, row, field });
  }
  if (error instanceof Unavailable)
    return new Problem(503, `${error.message}. The rows may be stored. The request is safe to repeat.`);
  return toProblem(error);
}

/** A problem that also has the four members of PostgREST's errors. */
export function answerAsPostgrest(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const problem = asProblem(error);
  if (!problem) return answerWithProblem(error, request, reply);
  const { status, message, extensions } = problem;
  const members = { code: USUAL_CODE[status] ?? `${status}`, message, details: null, hint: null, ...extensions };
  return answerWithProblem(new Problem(status, message, members), request, reply);
}

const namesIn = (list: string) => list.split(",").map((name) => name.trim().replace(/^"(.*)"$/, "$1"));

export function readPreferences(header = "") {
  const wishes = namesIn(header.toLowerCase().replace(/["\s]/g, ""));
  // Storing the rows would be the opposite of what was asked.
  if (wishes.includes("tx=rollback")) throw refusal(400, "PGRST122", "A write cannot be rolled back.");
  const resolution = wishes.find((wish) => Object.hasOwn(RESOLUTIONS, wish));
  const returning = wishes.find((wish) => /^return=(?:representation|minimal)$/.test(wish));
  const count = wishes.find((wish) => /^count=(?:exact|planned|estimated)$/.test(wish));
  return {
    resolution: RESOLUTIONS[resolution ?? ""] ?? "refuse",
    wantsRows: returning === "return=representation",
    wantsCount: count !== undefined,
    applied: [resolution, returning, count].filter(Boolean).join(", "),
  };
}

export function checkConflictTarget(target: string | undefined): void {
  if (target === undefined || namesIn(target).sort().join() === "external_id,source_id") return;
  throw refusal(400, "42P10", "on_conflict: the only unique key of items is source_id,external_id.");
}

/** The columns that `select` names; undefined for all. */
export function readSelection(select: string | undefined): string[] | undefined {
  const names = namesIn(select || "*");
  const unknown = names.find((name) => name !== "*" && !COLUMNS.includes(name));
  if (unknown !== undefined) {
    throw refusal(400, "42703", `select: items have no column ${JSON.stringify(unknown)}, only ${COLUMNS.join(", ")}.`);
  }
  return names.includes("*") ? undefined : names;
}
