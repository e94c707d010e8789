import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAddressGuard } from "../../../infra/http/address-guard.ts";

describe("the address guard, as a pure function", () => {
  const guard = createAddressGuard([]);

  test.each([
    ["127.0.0.1", "loopback"],
    ["::1", "loopback"],
    ["::ffff:127.0.0.1", "loopback"],
    ["64:ff9b::7f00:1", "loopback"],
    ["169.254.10.10", "link-local"],
    ["fe80::1", "link-local"],
    ["10.1.2.3", "private"],
    ["172.16.0.1", "private"],
    ["192.168.1.1", "private"],
    ["100.64.0.1", "private"],
    ["0.0.0.0", "private"],
    ["::", "private"],
    ["::7f00:1", "private"],
    ["fd00::1", "private"],
    ["224.0.0.1", "private"],
  ])("refuses %s as %s, and names the setting", (address, range) => {
    expect(guard(address, address)?.message).toMatch(new RegExp(`a ${range} address.*FRESHET_ALLOW_PRIVATE`));
  });

  test.each(["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])("allows %s", (address) => {
    expect(guard(address, address)).toBeNull();
  });

  test("allows the named ranges and no others", () => {
    const lenient = createAddressGuard(["10.1.0.0/16", "::1"]);
    expect(["10.1.9.9", "::ffff:10.1.9.9", "::1"].map((address) => lenient(address, "h"))).toEqual([null, null, null]);
    expect(lenient("10.2.0.1", "intranet")?.message).toContain("intranet resolves to 10.2.0.1");
  });

  test("names a range that it cannot read", () => {
    expect(() => createAddressGuard(["yes"])).toThrow(/"yes" is not one/);
  });

  test("judges an IPv4 address alike in its IPv6 spelling", () => {
    const property = fc.property(
      fc.ipV4(),
      (ip) => (guard(ip, "h") === null) === (guard(`::ffff:${ip}`, "h") === null),
    );
    fc.assert(property, { seed: 7 });
  });
});
