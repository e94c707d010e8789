import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createSecretBox } from "../../../infra/runtime/secrets.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";

const OLD_KEY = "the master key that was used last year";
const NEW_KEY = "the master key that is used from now on";
const box = createSecretBox({ masterKey: OLD_KEY, previousKeys: [] });

describe("the secret box", () => {
  it("opens what it sealed, and never seals to the same bytes twice", () => {
    fc.assert(
      fc.property(fc.string(), fc.string({ unit: "grapheme" }), (tenant, text) => {
        const sealed = box.seal(tenant, text);
        expect(box.open(tenant, sealed)).toBe(text);
        expect(box.seal(tenant, text).equals(sealed)).toBe(false);
      }),
      { seed: 1 },
    );
  });

  it("binds a secret to its tenant", () => {
    expect(() => box.open("other", box.seal("acme", "token"))).toThrow(/another tenant/);
  });

  it("notices any changed byte and any cut", () => {
    const sealed = box.seal("acme", "token");
    for (let at = 0; at < sealed.length; at++) {
      const changed = Buffer.from(sealed);
      changed[at] ^= 1;
      expect(() => box.open("acme", changed)).toThrow(/damaged|another master key/);
      expect(() => box.open("acme", sealed.subarray(0, at))).toThrow(/damaged|another master key/);
    }
  });

  it("opens under a previous key and seals under the current one", () => {
    const rotated = createSecretBox({ masterKey: NEW_KEY, previousKeys: [OLD_KEY] });
    expect(rotated.open("acme", box.seal("acme", "token"))).toBe("token");
    expect(rotated.seal("acme", "token").subarray(0, 4)).toEqual(rotated.currentVersion());
    expect(() => box.open("acme", rotated.seal("acme", "token"))).toThrow(/TENANT_SECRETS_PREVIOUS_KEYS/);
  });

  it("finds each previous key in the setting, whatever spaces and commas it has", () => {
    const keys = [OLD_KEY, "the first key, which had commas,and spaces"];
    const { TENANT_SECRETS_PREVIOUS_KEYS: previousKeys } = readSettings({
      TENANT_SECRETS_PREVIOUS_KEYS: keys.join(", "),
    });
    const rotated = createSecretBox({ masterKey: NEW_KEY, previousKeys });
    for (const masterKey of keys)
      expect(rotated.open("acme", createSecretBox({ masterKey, previousKeys: [] }).seal("acme", "token"))).toBe(
        "token",
      );
  });

  it("names the missing setting", () => {
    const keyless = createSecretBox({ masterKey: undefined, previousKeys: [] });
    expect(() => keyless.seal("acme", "token")).toThrow(/TENANT_SECRETS_MASTER_KEY is not set/);
  });
});
