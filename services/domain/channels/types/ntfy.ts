import { z } from "zod";
import { type Card, cardFor } from "../card.ts";
import { type Driver, parseAnswer } from "../driver.ts";
import { httpUrl } from "../fields.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome } from "../outcome.ts";
import { secretsInUrl, siteOf } from "../redact.ts";
import { joinPresent, shorten } from "../shorten.ts";

export const ntfyFields = z.strictObject({
  type: z.literal("ntfy"),
  topic: z
    .string()
    .trim()
    .regex(/^[-\w]{1,64}$/, "must be 1 to 64 letters, digits, dashes or underscores"),
  url: httpUrl.optional().describe("The server, if it is not the default one. It may hold a user and password."),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,200}$/, "must be an access token, such as tk_…")
    .optional(),
  priority: z.int().min(1).max(5).optional(),
});
export type NtfyConfig = z.infer<typeof ntfyFields>;

// A message of 4,096 bytes would become an attachment, and the whole body may have 8,192, link included.
const BYTE_LIMITS = { title: 1000, body: 2500, message: 4000 };
const DAILY_QUOTA = 42908;
const REFILL_MS = 5000;
const HOUR_MS = 3_600_000;

const jsonBytes = (text: string) => Buffer.byteLength(JSON.stringify(text));

function render(card: Card) {
  const body = card.body && shorten(card.body, BYTE_LIMITS.body, jsonBytes);
  const notes = joinPresent([card.reason, card.byline], "\n");
  return {
    title: shorten(`${card.icon} ${card.headline}`, BYTE_LIMITS.title, jsonBytes),
    message: shorten(joinPresent([body, notes], "\n\n"), BYTE_LIMITS.message, jsonBytes),
    click: card.link?.url,
  };
}

const refusal = z.object({ code: z.number(), error: z.string() });

function classify(answer: HttpAnswer, now: Date): Outcome {
  const { status } = answer;
  const body = isSuccess(answer) ? undefined : parseAnswer(refusal, answer);
  const error = joinPresent([`ntfy answered ${status}`, body?.error ?? null], ": ");
  const outcome = classifyHttp(answer, now, error);
  // ntfy sends no Retry-After.
  if (status === 429)
    return { ...outcome, waitMs: outcome.waitMs ?? (body?.code === DAILY_QUOTA ? HOUR_MS : REFILL_MS) };
  if (body && (status === 401 || status === 403)) {
    return { ...outcome, result: "gone", error: `${error}. Give a token that may publish to this topic` };
  }
  return body && (status === 400 || status === 413) ? { ...outcome, result: "rejected" } : outcome;
}

export const ntfy: Driver<NtfyConfig> = {
  concurrency: 1,
  describe: ({ url }) => (url ? `a topic on ${siteOf(url)}` : "a topic on the default server"),
  // On a public server, whoever knows the topic can read it.
  secrets: ({ topic, token, url }) => [topic, token, ...(url ? secretsInUrl(url) : [])],
  // The server's burst is 60. The rest is left for test messages.
  pace: () => ({ intervalMs: REFILL_MS, burst: 55 }),

  async send({ topic, url, token, priority }, message, { transport, addresses }, now) {
    // JSON goes to the server's root. Unlike headers, it carries any script intact.
    const body = JSON.stringify({ topic, priority, ...render(cardFor(message)) });
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    return classify(await transport.post(url ?? addresses.ntfyUrl, body, headers), now);
  },
};
