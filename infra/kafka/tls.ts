import { readFileSync } from "node:fs";
import { createSecureContext, type SecureContext } from "node:tls";
import { Misconfigured, messageOf } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";

type Server = "KAFKA" | "SCHEMA_REGISTRY";

function readPem(settings: Settings, name: `${Server}_TLS_${"CA" | "CERT" | "KEY"}`): string | undefined {
  const value = settings[name];
  // Environment files often hold a PEM on one line.
  if (value === undefined || value.includes("-----BEGIN")) return value?.replaceAll("\\n", "\n");
  let pem: string;
  try {
    pem = readFileSync(value, "utf8");
  } catch (error) {
    // The value stays out of the message, since it may be a key in the wrong encoding.
    throw new Misconfigured(`${name} is neither PEM nor a readable file (${(error as { code?: string }).code}).`);
  }
  if (!pem.includes("-----BEGIN")) throw new Misconfigured(`${name}: the file is not PEM. Convert it with openssl.`);
  return pem;
}

/** The authority and client certificate that the settings give for a server; undefined if they give neither. */
export function secureContextFor(settings: Settings, server: Server): SecureContext | undefined {
  const ca = readPem(settings, `${server}_TLS_CA`);
  const cert = readPem(settings, `${server}_TLS_CERT`);
  const key = readPem(settings, `${server}_TLS_KEY`);
  if (!cert !== !key) throw new Misconfigured(`Set both ${server}_TLS_CERT and ${server}_TLS_KEY, or neither.`);
  if (!ca && !cert) return undefined;
  try {
    return createSecureContext({ ca, cert, key, passphrase: settings[`${server}_TLS_KEY_PASSWORD`] });
  } catch (error) {
    throw new Misconfigured(
      `The client certificate cannot be used (${messageOf(error)}). ` +
        `Check ${server}_TLS_CERT, ${server}_TLS_KEY and ${server}_TLS_KEY_PASSWORD.`,
    );
  }
}

/** Whether a connection's error says that one side does not trust the other, which no retry will change. */
export function isTlsRefusal(message: string): boolean {
  return /certificate|wrong version number|alert (unknown ca|handshake failure)/i.test(message);
}
