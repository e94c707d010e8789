import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";

const REFUSALS = /AUTHORIZATION_FAILED|SASL|INVALID_REPLICATION_FACTOR|POLICY_VIOLATION|INVALID_CONFIG/;
const BAD_RECORDS = /MESSAGE_TOO_LARGE|RECORD_LIST_TOO_LARGE|INVALID_RECORD/;

/** kafkajs wraps an error once for each layer of retries, and gathers those of one request's topics. */
export function rootCause(error: unknown): unknown {
  const { cause, errors } = error as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootCause(inner) : error;
}

export function sortKafkaError(error: unknown): Error {
  const cause = rootCause(error);
  if (cause instanceof Misconfigured || cause instanceof Unavailable) return cause;
  const { type = "", name = "" } = cause as { type?: string; name?: string };
  if (REFUSALS.test(type + name)) return new Misconfigured(`Kafka refused: ${messageOf(cause)}`);
  if (BAD_RECORDS.test(type)) return new Error(`Kafka refused the record: ${messageOf(cause)}`);
  return new Unavailable(`Kafka is unavailable (${messageOf(cause)})`);
}
