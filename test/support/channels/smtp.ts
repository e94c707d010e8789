import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";

export const SMTP_PASSWORD = "mock-smtp-password";

const refusal = (reply: string) =>
  Object.assign(new Error(reply.slice(4)), { responseCode: Number.parseInt(reply, 10) });

/** A real SMTP server with no TLS. Its hooks refuse a recipient or a mail by giving a reply such as "451 Later". */
export async function startSmtp() {
  const smtp = {
    url: "",
    mails: [] as Email[],
    refused: [] as Email[],
    logins: 0,
    refuseRecipient: (_address: string): string | undefined => undefined,
    refuseMail: (_mail: Email): string | undefined => undefined,
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      smtp.logins++;
      if (password === SMTP_PASSWORD) done(null, { user: username });
      else done(refusal(`535 5.7.8 ${password} is not the password`));
    },
    onRcptTo({ address }, _session, done) {
      const reply = smtp.refuseRecipient(address);
      done(reply ? refusal(reply) : undefined);
    },
    async onData(stream, _session, done) {
      const mail = await PostalMime.parse(await buffer(stream));
      const reply = smtp.refuseMail(mail);
      (reply ? smtp.refused : smtp.mails).push(mail);
      done(reply ? refusal(reply) : undefined);
    },
  });
  // A client that hangs up is no fault of the server.
  server.on("error", () => {});
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.server.address() as AddressInfo;
  smtp.url = `smtp://alerts%40example.com:${SMTP_PASSWORD}@127.0.0.1:${port}?tls=none`;
  return smtp;
}
