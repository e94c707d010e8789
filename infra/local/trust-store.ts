// A Java from conda or from a tarball trusts only the authorities that it shipped with, and so not a company's proxy.
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathsIn } from "./files.ts";
import { run } from "./run.ts";

/** It guards no secret, and Java reads the certificates without it. */
const PASSWORD = "changeit";

// Debian and Arch, Fedora, SUSE, Alpine and macOS.
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const BUNDLE_VARIABLES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "CONDA_SSL_VERIFY",
  "npm_config_cafile",
];
const PEM = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

function textOrNothing(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

function systemBundles({ env } = process): string[] {
  const folders = env.SSL_CERT_DIR?.split(delimiter) ?? [];
  return [...SYSTEM_BUNDLES, ...BUNDLE_VARIABLES.flatMap((name) => env[name] || []), ...folders.flatMap(pathsIn)].map(
    textOrNothing,
  );
}

function int(value: number, bytes = 4): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const label = (text: string) => [int(text.length, 2), Buffer.from(text)];

/** The JKS format, as sun.security.provider.JavaKeyStore reads it. keytool would need a run for each certificate. */
function keyStore(certificates: Buffer[]): Buffer {
  const [magic, version, trustedCertificate, date] = [int(0xfeedfeed), int(2), int(2), Buffer.alloc(8)];
  const entries = certificates.flatMap((der, index) => [
    trustedCertificate,
    ...label(String(index)),
    date,
    ...label("X.509"),
    int(der.length),
    der,
  ]);
  const body = Buffer.concat([magic, version, int(certificates.length), ...entries]);
  const seal = createHash("sha1").update(Buffer.from(PASSWORD, "utf16le").swap16()).update("Mighty Aphrodite");
  return Buffer.concat([body, seal.update(body).digest()]);
}

/** A store of the authorities that this Java trusts, and of those that the system and the user's other tools do. */
export async function trustStore(java: string): Promise<Buffer> {
  const listing = ["-list", "-rfc", "-cacerts", "-storepass", PASSWORD];
  const own = await run(join(dirname(java), "keytool"), listing).catch(() => "");
  const found = [own, ...systemBundles()].flatMap((text) => [...text.matchAll(PEM)]);
  const distinct = new Set(found.map(([, base64 = ""]) => base64.replace(/\s/g, "")));
  return keyStore([...distinct].map((base64) => Buffer.from(base64, "base64")).filter(isCertificate));
}

/** One that Java cannot parse would have it refuse the whole store. */
function isCertificate(der: Buffer): boolean {
  try {
    return Boolean(new X509Certificate(der));
  } catch {
    return false;
  }
}
