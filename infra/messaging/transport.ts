import type { SendMailOptions } from "nodemailer";
import type { HttpClient } from "../http/client.ts";

/** How channels reach the network. Every address passes the guard, except the operator's own mail server. */
export function createMessageTransport(http: HttpClient, timeoutMs: number) {
  return {
    async post(url: string, json: string, extraHeaders?: Record<string, string>) {
      const headers = { "content-type": "application/json", ...extraHeaders };
      const answer = await http.post(url, { body: json, headers, timeoutMs });
      return { status: answer.status, headers: answer.headers, text: answer.wire.toString() };
    },

    async mail(server: { url: string; trusted: boolean }, mail: SendMailOptions) {
      // nodemailer is slow to load, and most installations never send mail.
      const { sendMail } = await import("./smtp.ts");
      const resolve = async (host: string) => (server.trusted ? host : http.resolve(host));
      await sendMail(server.url, mail, { resolve, timeoutMs });
    },
  };
}
