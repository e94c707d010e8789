import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { hostname } from "node:os";
import { unescape as decodePercents } from "node:querystring";
import { domainToASCII } from "node:url";
import nodemailer, { type SendMailOptions } from "nodemailer";
import { explainFailure } from "../http/http-error.ts";
import { bareHost } from "../http/transport.ts";

const SUBMISSION_PORT = 587;
const IMPLICIT_TLS_PORT = 465;

/** The address is read here and never handed to nodemailer, whose query options can run programs and use proxies. */
function parseServer(address: string) {
  const url = new URL(address);
  const secure = url.protocol === "smtps:" || url.port === String(IMPLICIT_TLS_PORT);
  const ignoreTLS = url.searchParams.get("tls") === "none";
  const auth = url.username ? { user: decodePercents(url.username), pass: decodePercents(url.password) } : undefined;
  return {
    host: bareHost(url),
    port: Number(url.port) || (secure ? IMPLICIT_TLS_PORT : SUBMISSION_PORT),
    secure,
    ignoreTLS,
    // A password is sent in clear only where the address says so.
    requireTLS: auth !== undefined && !ignoreTLS,
    auth,
  };
}

export interface SmtpOptions {
  /** Gives the address to dial for a host name, or rejects if it is refused. */
  resolve(host: string): Promise<string>;
  /** For the whole conversation. */
  timeoutMs: number;
}

/** `recipients` get it, whoever `to` names. */
export type OutgoingMail = SendMailOptions & { from: string; recipients: string[] };

/** On a host with no dotted name nodemailer would greet as [127.0.0.1], which Google's relay turns away. */
export function greetingName(host: string, sender: string): string | undefined {
  const names = [host, sender.slice(sender.lastIndexOf("@") + 1)].map(domainToASCII);
  return names.find((name) => name.includes(".") && !isIP(name) && !/\.(local|localdomain)$/.test(name));
}

async function converse(socket: Socket, server: ReturnType<typeof parseServer>, { recipients, ...mail }: OutgoingMail) {
  await once(socket, "connect");
  const servername = isIP(server.host) ? undefined : server.host;
  const { rejectedErrors = [] } = await nodemailer
    .createTransport({ ...server, servername, name: greetingName(hostname(), mail.from), connection: socket })
    .sendMail({
      ...mail,
      envelope: { from: mail.from, to: recipients },
      headers: { "Auto-Submitted": "auto-generated" },
    });
  return { refused: rejectedErrors };
}

/**
 * Sends one mail on a connection of its own, and gives an error for each recipient who was refused. If all were, it
 * rejects with nodemailer's error, or with one for the connection.
 */
export async function sendMail(address: string, mail: OutgoingMail, options: SmtpOptions) {
  const server = parseServer(address);
  const deadline = performance.now() + options.timeoutMs;
  // The socket is opened here, so that the address that was checked is the one dialled and one deadline covers all.
  const socket = connect({ host: await options.resolve(server.host), port: server.port, noDelay: true });
  let timer: NodeJS.Timeout | undefined;
  const broken = new Promise<never>((_, reject) => {
    socket.on("error", (error) => reject(explainFailure(error, server.host, false)));
    const late = () => reject(new Error(`${server.host} did not answer within ${options.timeoutMs / 1000} s`));
    timer = setTimeout(late, deadline - performance.now());
  });
  try {
    return await Promise.race([broken, converse(socket, server, mail)]);
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}
