import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import { isTlsRefusal } from "./tls.ts";

const REFUSALS = /INVALID_REPLICATION_FACTOR|POLICY_VIOLATION|INVALID_CONFIG/;
// kafkajs reports a connection that breaks during a login as a failed login.
const BROKEN_CONNECTION = /closed connection|connection (error|timeout)|not connected|timed out/i;
const BAD_RECORDS = /MESSAGE_TOO_LARGE|RECORD_LIST_TOO_LARGE|INVALID_RECORD/;

/** kafkajs wraps an error once for each layer of retries, and gathers those of one request's topics. */
export function rootCause(error: unknown): unknown {
  const { cause, errors } = error as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootCause(inner) : error;
}

/** Whether the cluster's ACLs refused the request. */
export function isForbidden(error: unknown): boolean {
  return /AUTHORIZATION_FAILED/.test((rootCause(error) as { type?: string }).type ?? "");
}

export function sortKafkaError(error: unknown): Error {
  const cause = rootCause(error);
  if (cause instanceof Misconfigured || cause instanceof Unavailable) return cause;
  const { type = "", name = "" } = cause as { type?: string; name?: string };
  const message = messageOf(cause);
  const refused = (advice: string) => new Misconfigured(`Kafka refused: ${message.replace(/\.?\s*$/, "")}. ${advice}`);
  if (isTlsRefusal(message)) return refused("Check KAFKA_TLS and the KAFKA_TLS_* settings.");
  if (/SASL/.test(type + name) && !BROKEN_CONNECTION.test(message)) return refused("Check the KAFKA_SASL_* settings.");
  if (isForbidden(cause)) return refused("`freshet topics` prints the topics and ACLs that it needs.");
  if (REFUSALS.test(type)) return refused("`freshet topics` prints what it asks for.");
  if (BAD_RECORDS.test(type)) return new Error(`Kafka refused the record: ${message}`);
  // A broker hangs up without a word on a client that speaks the wrong protocol.
  const hint = /closed connection|before secure TLS/i.test(message) ? "; if this lasts, check KAFKA_TLS and SASL" : "";
  return new Unavailable(`Kafka is unavailable (${message}${hint})`);
}
