import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import { isTlsRefusal } from "./tls.ts";

const CONFIG_REFUSALS = /^(POLICY_VIOLATION|INVALID_CONFIG|INVALID_REQUEST)$/;
/** Answers that asking again does not change, each with what to do about it. */
const LASTING: [type: RegExp, advice: string][] = [
  [/AUTHORIZATION_FAILED/, "`freshet topics` prints the topics and ACLs that it needs."],
  [/^INVALID_SESSION_TIMEOUT/, "Set KAFKA_SESSION_TIMEOUT_SECONDS within the brokers' group.*.session.timeout.ms."],
  [/^INVALID_PARTITIONS/, "Check FRESHET_PARTITIONS."],
  [/^INVALID_REPLICA/, "Check FRESHET_REPLICATION."],
  [/^INVALID_(TOPIC|GROUP_ID)|^INCONSISTENT_GROUP_PROTOCOL/, "Check FRESHET_TOPIC_PREFIX, and who else uses it."],
  [/^GROUP_MAX_SIZE_REACHED/, "Run fewer copies of this service."],
  [/^INVALID_TIMESTAMP/, "Check this machine's clock."],
  [/^UNSUPPORTED_|^INVALID_REQUIRED_ACKS|DoesNotSupportApiKey/, "freshet needs the protocol of Kafka 2.4 or later."],
  [CONFIG_REFUSALS, "`freshet topics` prints what it asks for."],
];
// kafkajs reports a connection that breaks during a login as a failed login.
const BROKEN_CONNECTION = /closed connection|connection (error|timeout)|not connected|timed out/i;
const TOO_LARGE = /MESSAGE_TOO_LARGE|RECORD_LIST_TOO_LARGE/;

/** The cluster does not take a request of this size. */
export class TooLarge extends Error {}

/** kafkajs wraps an error once for each layer of retries, and gathers those of one request's topics. */
export function rootCause(error: unknown): unknown {
  const { cause, errors } = error as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootCause(inner) : error;
}

const typeOf = (error: unknown) => (rootCause(error) as { type?: string }).type ?? "";

/** Whether the cluster's ACLs refused the request. */
export const isForbidden = (error: unknown) => /AUTHORIZATION_FAILED/.test(typeOf(error));

export const isConfigRefusal = (error: unknown) => CONFIG_REFUSALS.test(typeOf(error));

export const isUnknownTopic = (error: unknown) => typeOf(error) === "UNKNOWN_TOPIC_OR_PARTITION";

export function sortKafkaError(error: unknown): Error {
  const cause = rootCause(error);
  if (cause instanceof Misconfigured || cause instanceof Unavailable) return cause;
  const { type = "", name = "" } = cause as { type?: string; name?: string };
  const message = messageOf(cause);
  const words = message.replace(/\.?\s*$/, "") + (type && ` (${type})`);
  const refused = (advice: string) => new Misconfigured(`Kafka refused: ${words}. ${advice}`);
  if (isTlsRefusal(message)) return refused("Check KAFKA_TLS and the KAFKA_TLS_* settings.");
  if (/SASL/.test(type + name) && !BROKEN_CONNECTION.test(message)) return refused("Check the KAFKA_SASL_* settings.");
  const [, advice] = LASTING.find(([pattern]) => pattern.test(type || name)) ?? [];
  if (advice) return refused(advice);
  if (TOO_LARGE.test(type)) return new TooLarge(`Kafka refused the record: ${words}`);
  if (type === "INVALID_RECORD") return new Error(`Kafka refused the record: ${words}`);
  // A broker hangs up without a word on a client that speaks the wrong protocol.
  const hint = /closed connection|before secure TLS/i.test(message) ? "; if this lasts, check KAFKA_TLS and SASL" : "";
  return new Unavailable(`Kafka is unavailable (${message}${hint})`);
}
