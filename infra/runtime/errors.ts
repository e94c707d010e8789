/** Something that freshet depends on is away. The work is fine: wait, then try it again. */
export class Unavailable extends Error {
  override name = "Unavailable";
}

/** Nothing will work until a person acts. The message says what to do, and the process stops. */
export class Misconfigured extends Error {
  override name = "Misconfigured";
}

/**
 * The database, Kafka and registry clients throw the two errors above. Whatever else goes wrong is held against the
 * record, so that no record can block its partition.
 */
export function sortError(error: unknown): "retry" | "stop" | "dead-letter" {
  if (error instanceof Unavailable) return "retry";
  return error instanceof Misconfigured ? "stop" : "dead-letter";
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
