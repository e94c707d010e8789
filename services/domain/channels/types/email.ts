import { unescape as decodePercents } from "node:querystring";
import { domainToASCII } from "node:url";
import { z } from "zod";
import { ChannelError } from "../channel-error.ts";
import type { Driver, ServiceAddresses } from "../driver.ts";
import type { ValuesOf } from "../fields.ts";
import type { Outcome, Result } from "../outcome.ts";
import { secretsInUrl } from "../redact.ts";
import { emailMarkup, holdsDigest, layOutEmail } from "./email-layout.ts";

const SMTP_URL =
  "must be like smtps://user:password@mail.example.com, with any of / ? # in the password written as %2F %3F %23";

const address = z
  .string()
  .trim()
  .max(254)
  .regex(/^[^\s\p{Cc}@<>(),;:"[\]\\]+@[\p{L}\p{N}.-]+$/u, "must be one email address, such as jo@example.com");

const MOST_RECIPIENTS = 20;
const recipientsOf = (list: string) => [...new Set(list.split(/[,;]/).map((one) => one.trim()))].filter(Boolean);

const addressList = z
  .union([z.string(), z.array(z.string())], "must be an email address, or a list of them")
  .transform((given) => recipientsOf(`${given}`).join(", "))
  .refine(
    (list) => list.split(", ").every((one) => address.safeParse(one).success),
    "must be one email address, such as jo@example.com, or several with commas between",
  )
  .refine((list) => recipientsOf(list).length <= MOST_RECIPIENTS, `must be at most ${MOST_RECIPIENTS} addresses`);

const fields = {
  to: {
    schema: addressList,
    label: "To",
    help: "The recipient, or several with commas between.",
    option: "--to <address>",
    isList: true,
  },
  url: {
    schema: z
      .string()
      .trim()
      .max(2000)
      .pipe(z.url({ protocol: /^smtps?$/, hostname: /./, error: SMTP_URL }))
      // The URL parser checks a host only under the schemes that it knows.
      .refine((url) => URL.canParse(url.replace(/^smtp/i, "http")), SMTP_URL)
      .optional(),
    label: "SMTP server",
    help: "The SMTP server, as smtps://user:password@host, if it is not the operator's.",
    option: "--url <url>",
  },
  from: {
    schema: address.optional(),
    label: "From",
    help: "The sender, only with an SMTP server of your own. By default, that server's user or else the recipient.",
    option: "--from <address>",
  },
};
type EmailConfig = ValuesOf<typeof fields>;

/** The operator's server sends only under the operator's name, so that no tenant can borrow it to pose as another. */
function mailRoute({ to, from, url }: EmailConfig, { smtpUrl, smtpFrom }: ServiceAddresses) {
  if (from && !url) throw new ChannelError("invalid", "A sender can be chosen only together with an SMTP server");
  const server = url ?? smtpUrl;
  if (!server) throw new ChannelError("invalid", "Give an SMTP server's address, since SMTP_URL is not set");
  const user = address.safeParse(decodePercents(new URL(server).username)).data;
  return { server: { url: server, trusted: !url }, from: (url ? from : smtpFrom) ?? user ?? to.replace(/,.*/, "") };
}

/** The parts of an error from nodemailer that decide its outcome. */
interface SmtpFailure extends Error {
  code?: string;
  command?: string;
  responseCode?: number;
  rejectedErrors?: SmtpFailure[];
  recipient?: string;
}

// Enhanced status codes (RFC 3463) for a mailbox or domain that does not exist, or no longer does.
const NO_MAILBOX = /\b5\.1\.(1|2|3|6|10)\b/;

function resultOf({ code, command, responseCode, message }: SmtpFailure, trusted: boolean): Result {
  const aboutMessage = code === "EENVELOPE" || code === "EMESSAGE";
  if (responseCode === undefined) return aboutMessage ? "rejected" : "unreachable";
  if (responseCode < 500) return aboutMessage && responseCode !== 421 ? "failed" : "unreachable";
  // When the operator's password is wrong, the tenants' channels are not at fault and wait for it to be mended.
  if (code === "EAUTH") return trusted ? "unreachable" : "gone";
  if (command === "RCPT TO" && NO_MAILBOX.test(message)) return "gone";
  return aboutMessage ? "rejected" : "unreachable";
}

const ADVICE: Record<string, string> = {
  EAUTH: "Check the user and password; many providers want an app password",
  ETLS: "Use smtps:// for port 465, or add ?tls=none if the server offers no usable TLS",
  certificate: "Name its authority in NODE_EXTRA_CA_CERTS, or for a relay on a safe network use smtp:// with ?tls=none",
};

function classify(failure: SmtpFailure, trusted: boolean): Outcome {
  const advice =
    ADVICE[failure.code === "ESOCKET" && /certificate/i.test(failure.message) ? "certificate" : (failure.code ?? "")];
  const error = `The mail was not accepted: ${failure.message.trim()}${advice ? `. ${advice}` : ""}`;
  // nodemailer takes any run of digits for a reply code.
  const status = failure.responseCode && failure.responseCode < 1000 ? failure.responseCode : null;
  return { result: resultOf(failure, trusted), status, error };
}

/** Some recipients have the mail. The others must cost them neither a repeat nor the channel. */
function partlySent(refused: SmtpFailure[], recipients: string[], before: string[]): Outcome {
  if (refused.length === 0) return { result: "sent", status: 250, error: null };
  const named = refused.map(({ recipient, message }) => `${recipient} (${message.trim()})`);
  const error = `The mail was not accepted for ${named.join(", ")}`;
  const mayPass = refused.some(({ responseCode = 500 }) => responseCode < 500);
  // nodemailer names a recipient with its domain in lower case and in punycode.
  const standard = (one = "") => one.replace(/[^@]+$/, domainToASCII);
  const taken = recipients.filter((one) => !refused.some(({ recipient }) => standard(recipient) === standard(one)));
  const reached = taken.length > 0 ? [...before, ...taken] : undefined;
  return { result: mayPass ? "failed" : "sent", status: mayPass ? null : 250, error, reached };
}

export const email: Driver<EmailConfig> = {
  label: "Email",
  fields,
  mainField: "to",
  example: "jo@example.com --url smtps://jo%40example.com:PASSWORD@mail.example.com",
  complete(given, { addresses }) {
    mailRoute(given, addresses);
    return given;
  },

  concurrency: 2,
  describe: ({ to }) => to,
  secrets: ({ url }) => (url ? secretsInUrl(url) : []),
  holds: holdsDigest,
  markup: emailMarkup,

  async send(config, message, { transport, addresses }) {
    const { server, from } = mailRoute(config, addresses);
    const messageId = `<${message.id}@${from.slice(from.lastIndexOf("@") + 1)}>`;
    const { reached = [] } = message;
    const to = recipientsOf(config.to);
    const recipients = to.filter((one) => !reached.includes(one));
    if (recipients.length === 0) return partlySent([], [], reached);
    return transport.mail(server, { from, to, recipients, messageId, ...layOutEmail(message) }).then(
      ({ refused }) => partlySent(refused, recipients, reached),
      (failure: SmtpFailure) =>
        reached.length > 0 && failure.rejectedErrors
          ? partlySent(failure.rejectedErrors, recipients, reached)
          : classify(failure, server.trusted),
    );
  },
};
