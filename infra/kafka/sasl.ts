import { readFile } from "node:fs/promises";
import type { SASLOptions } from "kafkajs";
import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";

const TOKEN_TIMEOUT_MS = 8000;
// A token is renewed early, so that a connection never begins with one that is about to end.
const TOKEN_LIFE_USED = 0.8;

function credentials({ KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password }: Settings) {
  if (username && password) return { username, password };
  throw new Misconfigured("KAFKA_SASL_MECHANISM is set, so KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD must be too.");
}

/** The client credentials grant of RFC 6749. The address is the operator's own, so it may be private. */
async function requestToken(url: string, basic: string, scope: string | undefined) {
  const response = await fetch(url, {
    method: "POST",
    redirect: "manual",
    headers: { authorization: `Basic ${basic}`, accept: "application/json" },
    body: new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }) }),
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  }).catch((error) => {
    throw new Unavailable(`The token endpoint is unavailable (${messageOf(error.cause ?? error)})`);
  });
  const { status } = response;
  const body = (await response.json().catch(() => ({}))) as { access_token?: string; expires_in?: number };
  if (body.access_token) return { value: body.access_token, seconds: Number(body.expires_in ?? 60) };
  if (status >= 500 || status === 429) throw new Unavailable(`The token endpoint is unavailable (HTTP ${status})`);
  throw new Misconfigured(
    `The token endpoint gave no token (HTTP ${status}). ` +
      "Check KAFKA_OAUTH_TOKEN_URL, KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD.",
  );
}

function tokenSource(settings: Settings): () => Promise<string> {
  const { KAFKA_OAUTH_TOKEN_URL: url, KAFKA_OAUTH_TOKEN_FILE: file } = settings;
  if (file) {
    return () =>
      readFile(file, "utf8").then(
        (text) => text.trim(),
        (error) => Promise.reject(new Misconfigured(`KAFKA_OAUTH_TOKEN_FILE cannot be read (${error.code}).`)),
      );
  }
  if (!url) throw new Misconfigured("OAUTHBEARER needs KAFKA_OAUTH_TOKEN_URL or KAFKA_OAUTH_TOKEN_FILE.");
  const { username, password } = credentials(settings);
  const basic = btoa(`${encodeURIComponent(username)}:${encodeURIComponent(password)}`);
  let token = Promise.resolve("");
  let renewAt = 0;
  return () => {
    if (Date.now() < renewAt) return token;
    // Connections that open together share one request.
    renewAt = Number.POSITIVE_INFINITY;
    token = requestToken(url, basic, settings.KAFKA_OAUTH_SCOPE).then(
      ({ value, seconds }) => {
        renewAt = Date.now() + seconds * 1000 * TOKEN_LIFE_USED;
        return value;
      },
      (error) => {
        renewAt = 0;
        throw error;
      },
    );
    return token;
  };
}

export function saslOptions(settings: Settings): SASLOptions | undefined {
  const mechanism = settings.KAFKA_SASL_MECHANISM;
  if (!mechanism) {
    if (!settings.KAFKA_SASL_USERNAME && !settings.KAFKA_SASL_PASSWORD) return undefined;
    throw new Misconfigured("A SASL user or password is set, so KAFKA_SASL_MECHANISM must be too.");
  }
  if (mechanism !== "oauthbearer") return { mechanism, ...credentials(settings) };
  const token = tokenSource(settings);
  const extensions = Object.fromEntries(settings.KAFKA_OAUTH_EXTENSIONS.map((pair) => pair.split("=")));
  return { mechanism, oauthBearerProvider: async () => ({ value: await token(), extensions }) };
}
