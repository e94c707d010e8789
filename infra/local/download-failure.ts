import { Misconfigured, messageOf } from "../runtime/errors.ts";

const PROXY = "If this network has a proxy, set HTTPS_PROXY.";

/** How Maven, conda and the systems' package managers word each cause. The first that fits is the one. */
const CAUSES: [said: RegExp, advice: string][] = [
  [
    /PKIX|certificate.verif|SSL (peer )?certificate|self.signed certificate/i,
    "The server's certificate is not trusted. If a proxy inspects traffic, set SSL_CERT_FILE to a PEM file with its authority.",
  ],
  [
    /\b407\b.*proxy|proxy authentication|(response|code):? 407/i,
    "The proxy wants a login. Put it in HTTPS_PROXY, as http://user:password@host:port.",
  ],
  [/No space left|Disk quota/i, "The disk is full. Free some space, or set XDG_CACHE_HOME to a folder on another."],
  [
    /Checksum validation failed/i,
    "A file arrived damaged. Start again; if it lasts, a proxy or mirror is changing files.",
  ],
  [
    /Unknown ?host|Name or service not known|No address associated|name resolution|resolve (host|proxy)/i,
    `A host's name could not be looked up. Check the network. ${PROXY}`,
  ],
  [
    /Connection (refused|reset)|timed out|Network is unreachable|No route to host|(Could ?n.t|Failed to) connect/i,
    `The server, or the proxy, could not be reached. ${PROXY}`,
  ],
  [/(status( code)?:?|HTTP) 40[13]\b|Forbidden|Unauthorized/i, "The server, or a proxy, refused the request."],
];

const QUOTED_CHARACTERS = 600;

/** Names the cause and quotes the installer's line that shows it. An unknown cause keeps the installer's last lines. */
export function downloadFailure(what: string, error: unknown, output: string[]): Misconfigured {
  const opening = `Could not download ${what}, which the first start needs.`;
  for (const [said, advice] of CAUSES) {
    const line = output.findLast((text) => said.test(text))?.trim();
    if (!line) continue;
    // The innermost cause comes last.
    const quoted = line.length > QUOTED_CHARACTERS ? `…${line.slice(-QUOTED_CHARACTERS)}` : line;
    return new Misconfigured(`${opening} ${advice}\n  ${quoted}`);
  }
  const mavens = output.find((text) => text.startsWith("[ERROR]"));
  return new Misconfigured(`${opening}\n${mavens ?? messageOf(error)}`);
}
