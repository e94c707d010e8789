import ipaddr from "ipaddr.js";
import { HttpError } from "./http-error.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = [Address, number];

/** Gives the reason why `host`, which stands for `address`, must not be dialled, or null if it may be. */
export type AddressGuard = (address: string, host: string) => HttpError | null;

// The deprecated IPv4-compatible form, such as ::7f00:1, which ipaddr.js counts as unicast.
const ipv4Compatible = ipaddr.parseCIDR("::/96");

const rangeNames: Record<string, string> = { loopback: "loopback", linkLocal: "link-local" };

function parseRange(text: string): Range {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  if (!ipaddr.isValid(text)) {
    throw new Error(`FRESHET_ALLOW_PRIVATE takes address ranges such as 127.0.0.0/8, and "${text}" is not one`);
  }
  const address = ipaddr.parse(text);
  return [address, address.kind() === "ipv4" ? 32 : 128];
}

const within = (address: Address, range: Range) => address.kind() === range[0].kind() && address.match(range);

/** On an IPv6-only network every IPv4 site has a NAT64 address, which is as public as the address inside it. */
function destinationOf(text: string): Address {
  const address = ipaddr.process(text);
  return address.range() === "rfc6052" ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

export function createAddressGuard(allowPrivate: readonly string[]): AddressGuard {
  const allowed = allowPrivate.map(parseRange);
  return (text, host) => {
    const address = destinationOf(text);
    if (allowed.some((range) => within(address, range))) return null;
    if (address.range() === "unicast" && !within(address, ipv4Compatible)) return null;
    const subject = host === text ? `${host} is` : `${host} resolves to ${text},`;
    return new HttpError(
      "private_address",
      `${subject} a ${rangeNames[address.range()] ?? "private"} address, which is refused unless FRESHET_ALLOW_PRIVATE names its range`,
    );
  };
}
