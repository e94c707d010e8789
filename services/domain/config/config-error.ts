/** Something in a config file that its author must mend. The message holds no secret. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}
