import { z } from "zod";
import { type Card, cardFor } from "../card.ts";
import { type Driver, parseAnswer } from "../driver.ts";
import { type ValuesOf, webhookAddress } from "../fields.ts";
import { escapeDiscord } from "../markup.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome, secondsToMs } from "../outcome.ts";
import { secretsInUrl, siteOf } from "../redact.ts";
import { joinPresent, shorten, shortenEscaped } from "../shorten.ts";

const fields = { url: webhookAddress("The address of a channel's webhook.") };

// Together these stay under the limit of 6,000 for all of a message's embeds.
const LIMITS = { title: 256, author: 256, description: 4096, footer: 1024, thread: 100 };
const HEADERS = { "user-agent": "DiscordBot (freshet, 0.1)" };
const UNKNOWN_CHANNEL = 10003;
const INVALID_TOKEN = 50027;
const FORUM_NEEDS_THREAD = 220001;

/** Discord refuses the whole message over an address whose host has no dot, as intranet feeds have. */
const wellFormed = (url: string | null | undefined) => (url && new URL(url).hostname.includes(".") ? url : undefined);

function render(card: Card) {
  const url = wellFormed(card.link?.url);
  const picture = wellFormed(card.pictureUrl);
  const description = joinPresent([card.body, url ? null : (card.link?.url ?? null)], "\n");
  const embed = {
    title: shortenEscaped(`${card.icon} ${card.headline}`, LIMITS.title, escapeDiscord),
    url,
    description: shortenEscaped(description, LIMITS.description, escapeDiscord) || undefined,
    image: picture && { url: picture },
    // Markdown is not read in these two.
    author: card.byline ? { name: shorten(card.byline, LIMITS.author) } : undefined,
    footer: card.reason ? { text: shorten(card.reason, LIMITS.footer) } : undefined,
  };
  return { embeds: [embed], allowed_mentions: { parse: [] } };
}

const refusal = z.object({ message: z.string(), code: z.number().optional(), retry_after: z.number().optional() });

function classify(answer: HttpAnswer, now: Date): Outcome {
  const { status, headers } = answer;
  const body = isSuccess(answer) ? undefined : parseAnswer(refusal, answer);
  const error = joinPresent([`Discord answered ${status}`, body?.message ?? null], ": ");
  const outcome = classifyHttp(answer, now, error);
  if (body && ([401, 403, 404].includes(status) || body.code === INVALID_TOKEN || body.code === UNKNOWN_CHANNEL)) {
    return { ...outcome, result: "gone", error: `${error}. Copy the webhook's address from Discord again` };
  }
  const untilRefill = headers["x-ratelimit-remaining"] === "0" ? headers["x-ratelimit-reset-after"] : undefined;
  const waitMs = secondsToMs(body?.retry_after) ?? outcome.waitMs ?? secondsToMs(untilRefill);
  return { ...outcome, waitMs, result: body && status === 400 ? "rejected" : outcome.result };
}

export const discord: Driver<ValuesOf<typeof fields>> = {
  label: "Discord",
  fields,
  mainField: "url",
  example: "https://discord.com/api/webhooks/…",
  ownAddress: /^https:\/\/(\w+\.)?discord(app)?\.com\/api\/(v\d+\/)?webhooks\//i,

  concurrency: 1,
  describe: ({ url }) => siteOf(url),
  secrets: ({ url }) => secretsInUrl(url),

  async send(config, message, { transport }, now) {
    const url = new URL(config.url);
    // Without `wait`, Discord answers 204 even for a message that it did not save.
    url.searchParams.set("wait", "true");
    const card = cardFor(message);
    const post = (more = {}) => transport.post(url.href, JSON.stringify({ ...render(card), ...more }), HEADERS);
    const answer = await post();
    // Nothing in the address says that it is a forum's, and other channels refuse a thread's name.
    const isForum = answer.status === 400 && parseAnswer(refusal, answer)?.code === FORUM_NEEDS_THREAD;
    return classify(isForum ? await post({ thread_name: shorten(card.preview, LIMITS.thread) }) : answer, now);
  },
};
