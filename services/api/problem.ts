import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply, FastifyRequest, FastifySchemaCompiler } from "fastify";
import { z } from "zod";
import { isRefusedValue } from "../../db/database.ts";
import { Misconfigured, Unavailable } from "../../infra/runtime/errors.ts";
import { SecretError } from "../../infra/runtime/secrets.ts";
import { maskSecrets } from "../../schemas/address-secrets.ts";
import { QuotaError } from "../domain/quotas/quotas.ts";
import { type Fault, inWords, sentenceOf, validate } from "../domain/validation.ts";

/** Thrown by a route to answer with an RFC 9457 problem. The detail is shown to the caller. */
export class Problem extends Error {
  readonly status: number;
  readonly extensions: Record<string, unknown>;

  constructor(status: number, detail: string, extensions: Record<string, unknown> = {}) {
    super(detail);
    this.status = status;
    this.extensions = extensions;
  }
}

export const problemSchema = z
  .looseObject({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: "Problem", description: "An RFC 9457 problem." });

const MOST_FAULTS = 20;

/** Refuses a request for what its fields hold. Each of `errors` is worded to be shown beside its field. */
export function faultyFields(all: Fault[], extensions = {}): Problem {
  const faults = all.slice(0, MOST_FAULTS);
  const errors = faults.map((fault) => ({ field: fault.field, message: maskSecrets(sentenceOf(fault, "This")) }));
  return new Problem(400, inWords(faults), { errors, ...extensions });
}

export const faultyField = (field: string, complaint: string) => faultyFields([{ field, complaint }]);

export const compileValidator: FastifySchemaCompiler<z.ZodType> =
  ({ schema, httpPart = "body" }) =>
  (value) => {
    const { data, faults } = validate(schema, value);
    if (!faults) return { value: data };
    return { error: faultyFields(faults.map((fault) => ({ ...fault, field: fault.field || httpPart }))) };
  };

/** Another tenant's things are not found either, so that their ids give nothing away. */
export function found<Value>(value: Value | undefined | null, what: string): Value {
  if (value === undefined || value === null) throw new Problem(404, `There is no such ${what}.`);
  return value;
}

/** For a caller who has shown no key yet, and should not see the hosts and users that the real reason names. */
export const unavailable = (server: string) => (): never => {
  throw new Problem(503, `${server} is unavailable.`);
};

/** Waiting helps only with what is open, and not with what is stored. */
const quotaProblem = ({ quota, limit, message }: QuotaError) =>
  new Problem(quota === "requests" || quota === "streams" ? 429 : 403, message, { quota, limit });

/** Undefined for an error that is a fault of freshet. */
export function toProblem(error: Error & Partial<FastifyError>): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof QuotaError) return quotaProblem(error);
  if (error instanceof Unavailable || error instanceof Misconfigured) return new Problem(503, error.message);
  if (error instanceof SecretError) return new Problem(503, `${error.message}.`);
  if (isRefusedValue(error)) return new Problem(400, `A value cannot be stored: ${error.message}`);
  return error.statusCode && error.statusCode < 500 ? new Problem(error.statusCode, error.message) : undefined;
}

export function answerWithProblem(error: Error, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const known = toProblem(error);
  if (!known) request.log.error({ err: error, route: request.routeOptions.url }, "A request failed");
  const { status, message, extensions } =
    known ?? new Problem(500, "Something went wrong. The server's log says what.");
  if (status === 401) reply.header("www-authenticate", "Bearer");
  if (status === 429 && !reply.hasHeader("retry-after")) reply.header("retry-after", 1);
  return reply
    .code(status)
    .type("application/problem+json")
    .send(
      JSON.stringify({
        type: "about:blank",
        title: STATUS_CODES[status],
        status,
        detail: maskSecrets(message),
        ...extensions,
      }),
    );
}
