import { createCipheriv, createDecipheriv, createHmac, randomBytes, scryptSync } from "node:crypto";

/** Encrypts tenants' secrets. A sealed value is the key version, the nonce, the tag and then the ciphertext. */
export interface SecretBox {
  seal(tenantId: string, text: string): Buffer;
  open(tenantId: string, sealed: Uint8Array): string;
  /** The bytes that every value sealed under the current master key starts with. */
  currentVersion(): Buffer;
}

export class SecretError extends Error {
  readonly code: "no_master_key" | "unknown_key" | "damaged";

  constructor(code: SecretError["code"], message: string) {
    super(message);
    this.name = "SecretError";
    this.code = code;
  }
}

const CIPHER = "aes-256-gcm";
const VERSION_END = 4;
const NONCE_END = VERSION_END + 12;
const TAG_END = NONCE_END + 16;

// Every process must derive the same key from its settings alone, so the salt is fixed.
const SALT = "freshet tenant secrets";
const SCRYPT_COST = { N: 2 ** 15, r: 8, p: 1, maxmem: 64 * 1024 * 1024 };

interface Key {
  bytes: Buffer;
  version: Buffer;
}

/** A key's version is a fingerprint of it, so nobody has to number keys or keep them in order. */
function deriveKey(masterKey: string): Key {
  const bytes = scryptSync(masterKey, SALT, 32, SCRYPT_COST);
  return { bytes, version: createHmac("sha256", bytes).update("version").digest().subarray(0, VERSION_END) };
}

const boundTo = (tenantId: string) => Buffer.from(`tenant:${tenantId}`);

/** A key may itself have commas, so each run of the pieces of a list may be one. The shortest come first. */
const keysAmong = (pieces: string[]) =>
  pieces.flatMap((_, commas) =>
    pieces.slice(commas).map((_, first) =>
      pieces
        .slice(first, first + commas + 1)
        .join(",")
        .trim(),
    ),
  );

export function createSecretBox(options: { masterKey: string | undefined; previousKeys: string[] }): SecretBox {
  const previousKeys = keysAmong(options.previousKeys);
  // Derivation is slow on purpose, so it waits until a key is needed.
  const derived = new Map<string, Key>();
  function keyFor(masterKey: string): Key {
    const key = derived.get(masterKey) ?? deriveKey(masterKey);
    derived.set(masterKey, key);
    return key;
  }

  function requireMasterKey(): string {
    if (options.masterKey) return options.masterKey;
    throw new SecretError("no_master_key", "TENANT_SECRETS_MASTER_KEY is not set, so secrets cannot be stored or read");
  }

  function keyOfVersion(version: Uint8Array): Key {
    const match = [requireMasterKey(), ...previousKeys].find((key) => keyFor(key).version.equals(version));
    if (match !== undefined) return keyFor(match);
    throw new SecretError(
      "unknown_key",
      "A secret was sealed under another master key: add that key to TENANT_SECRETS_PREVIOUS_KEYS",
    );
  }

  return {
    currentVersion: () => keyFor(requireMasterKey()).version,

    seal(tenantId, text) {
      const key = keyFor(requireMasterKey());
      const nonce = randomBytes(NONCE_END - VERSION_END);
      const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(boundTo(tenantId));
      const ciphertext = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
      return Buffer.concat([key.version, nonce, cipher.getAuthTag(), ciphertext]);
    },

    open(tenantId, sealed) {
      const key = keyOfVersion(sealed.subarray(0, VERSION_END));
      try {
        const decipher = createDecipheriv(CIPHER, key.bytes, sealed.subarray(VERSION_END, NONCE_END), {
          authTagLength: TAG_END - NONCE_END,
        });
        decipher.setAAD(boundTo(tenantId)).setAuthTag(sealed.subarray(NONCE_END, TAG_END));
        return Buffer.concat([decipher.update(sealed.subarray(TAG_END)), decipher.final()]).toString("utf8");
      } catch {
        throw new SecretError("damaged", "A stored secret is damaged or belongs to another tenant");
      }
    },
  };
}
