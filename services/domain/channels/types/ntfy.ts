import { z } from "zod";
import { cardFor } from "../card.ts";
import { digestText } from "../digest.ts";
import { type Driver, parseAnswer } from "../driver.ts";
import { httpUrl, type ValuesOf } from "../fields.ts";
import type { Message } from "../message.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome } from "../outcome.ts";
import { secretsInUrl, siteOf } from "../redact.ts";
import { joinPresent, shorten } from "../shorten.ts";

const fields = {
  topic: {
    schema: z
      .string()
      .trim()
      .regex(/^[-\w]{1,64}$/, "must be 1 to 64 letters, digits, dashes or underscores"),
    label: "Topic",
    help: "The topic. On a public server, whoever knows it can read it.",
    option: "--topic <topic>",
  },
  url: {
    schema: httpUrl.optional(),
    label: "Server",
    help: "The server, if it is not the default one. It may hold a user and password.",
    option: "--url <url>",
  },
  token: {
    schema: z
      .string()
      .trim()
      .regex(/^[!-~]{1,200}$/, "must be an access token, such as tk_…")
      .optional(),
    label: "Access token",
    help: "An access token, if the topic needs one.",
    option: "--token <token>",
  },
  priority: {
    schema: z.int().min(1).max(5).optional(),
    label: "Priority",
    help: "How urgent its messages are, from 1 to 5.",
    option: "--priority <1-5>",
    keepsDestination: true,
  },
};

/** ntfy's apps show a topic as an address, with or without its scheme, so that is what people paste. */
function splitAddress(pasted: Record<string, unknown>): Record<string, unknown> {
  const [, scheme = "https://", server, topic] = /^(https?:\/\/)?(.+?)\/([^/]+)\/?$/.exec(String(pasted.topic)) ?? [];
  return topic && !pasted.url ? { ...pasted, url: `${scheme}${server}/`, topic } : pasted;
}

// A message of 4,096 bytes would become an attachment, and the whole body may have 8,192, link included.
const BYTE_LIMITS = { title: 1000, body: 2500, message: 4000 };
const DAILY_QUOTA = 42908;
/** The server's burst is 60. The rest is left for test messages. */
const PACE = { intervalMs: 5000, burst: 55 };
/** ntfy.sh bans an address after 500 refusals in 30 minutes. */
const REFUSED_WAIT_MS = 30_000;
const HOUR_MS = 3_600_000;

const jsonBytes = (text: string) => Buffer.byteLength(JSON.stringify(text));

function render(message: Message) {
  const card = cardFor(message);
  const body =
    message.type === "digest" ? digestText(message) : card.body && shorten(card.body, BYTE_LIMITS.body, jsonBytes);
  const notes = joinPresent([card.reason, card.byline], "\n");
  return {
    title: shorten(`${card.icon} ${card.headline}`, BYTE_LIMITS.title, jsonBytes),
    message: message.templated ?? shorten(joinPresent([body, notes], "\n\n"), BYTE_LIMITS.message, jsonBytes),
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
  if (status === 429) {
    const isRationed = body?.code === DAILY_QUOTA;
    return { ...outcome, isRationed, waitMs: outcome.waitMs ?? (isRationed ? HOUR_MS : REFUSED_WAIT_MS) };
  }
  if (body && (status === 401 || status === 403)) {
    return { ...outcome, result: "gone", error: `${error}. Give a token that may publish to this topic` };
  }
  return body && (status === 400 || status === 413) ? { ...outcome, result: "rejected" } : outcome;
}

export const ntfy: Driver<ValuesOf<typeof fields>> = {
  label: "ntfy",
  fields,
  mainField: "topic",
  example: "a-topic-nobody-can-guess",
  fromPasted: splitAddress,
  // Posted to the topic's own address, the JSON would be shown as the message.
  complete: (given) => ({ ...given, url: given.url?.replace(new RegExp(`(//.+/)${given.topic}/?$`), "$1") }),
  // A new server is not told the old one's topic or token, or an edit would be a way to read them.
  keptOnEdit: (config, changes) => ("url" in changes ? { priority: config.priority } : config),

  concurrency: 1,
  describe: ({ url }) => (url ? `a topic on ${siteOf(url)}` : "a topic on the default server"),
  secrets: ({ topic, token, url }) => [topic, token, ...(url ? secretsInUrl(url) : [])],
  pace: () => PACE,
  // The server counts a visitor's messages over all topics. A visitor is an IP address, or an account with a plan.
  sharedPace({ url, token = "" }, { ntfyUrl }) {
    const { origin, username } = new URL(url ?? ntfyUrl);
    return { ...PACE, key: `${origin} ${token || username}`, isPerSender: true };
  },
  holds: (digest) => jsonBytes(digestText(digest)) <= BYTE_LIMITS.message - 200,
  markup: {
    name: "plain text",
    escape: (text) => text,
    longest: BYTE_LIMITS.message,
    faultIn: (text) =>
      jsonBytes(text) > BYTE_LIMITS.message ? `it gives over ${BYTE_LIMITS.message} bytes` : undefined,
  },

  async send({ topic, url, token, priority }, message, { transport, addresses }, now) {
    // JSON goes to the server's root. Unlike headers, it carries any script intact.
    const body = JSON.stringify({ topic, priority, ...render(message) });
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    return classify(await transport.post(url ?? addresses.ntfyUrl, body, headers), now);
  },
};
