import { z } from "zod";
import { type Card, cardFor } from "../card.ts";
import { digestLines, packLines, type Style } from "../digest.ts";
import { type Driver, parseAnswer } from "../driver.ts";
import { type ValuesOf, webhookAddress } from "../fields.ts";
import { encodeIn, escapeDiscord, isAddress } from "../markup.ts";
import { discordMentions } from "../mentions.ts";
import type { Message } from "../message.ts";
import { classifyHttp, type HttpAnswer, isSuccess, type Outcome, secondsToMs } from "../outcome.ts";
import { secretsInUrl, siteOf } from "../redact.ts";
import { joinPresent, shorten, shortenEscaped } from "../shorten.ts";

const fields = { url: webhookAddress("The address of a channel's webhook.") };

// Together these stay under the limit of 6,000 for all of a message's embeds.
const LIMITS = { title: 256, author: 256, description: 4096, footer: 1024, thread: 100 };
const DIGEST_LIMIT = 5600;
const HEADERS = { "user-agent": "DiscordBot (freshet, 0.1)" };
const UNKNOWN_CHANNEL = 10003;
const INVALID_TOKEN = 50027;
const FORUM_NEEDS_THREAD = 220001;

/** Discord refuses the whole message over an address whose host has no dot, as intranet feeds have. */
const wellFormed = (url: string | null | undefined) => (url && new URL(url).hostname.includes(".") ? url : undefined);

const escapeAddress = (url: string) => encodeIn(url, /[()[\]<>]/g);

const DIGEST: Style = {
  heading: (name) => `\n**${escapeDiscord(name)}**`,
  line({ text, url, note }) {
    const address = wellFormed(url);
    const label = escapeDiscord(text);
    return `• ${address ? `[${label}](${escapeAddress(address)})` : label}${note ? ` (${escapeDiscord(note)})` : ""}`;
  },
};

function cardEmbed(card: Card) {
  const url = wellFormed(card.link?.url);
  const picture = wellFormed(card.pictureUrl);
  const description = joinPresent([card.body, url ? null : (card.link?.url ?? null)], "\n");
  return {
    title: shortenEscaped(`${card.icon} ${card.headline}`, LIMITS.title, escapeDiscord),
    url,
    description: shortenEscaped(description, LIMITS.description, escapeDiscord) || undefined,
    image: picture && { url: picture },
    // Markdown is not read in these two.
    author: card.byline ? { name: shorten(card.byline, LIMITS.author) } : undefined,
    footer: card.reason ? { text: shorten(card.reason, LIMITS.footer) } : undefined,
  };
}

/** A feed's words go only in embeds, where nothing rings. */
function embedsOf(message: Message): object[] {
  if (message.templated) return [{ description: message.templated }];
  const embed = cardEmbed(cardFor(message));
  if (message.type !== "digest") return [embed];
  const [first, ...more] = packLines(digestLines(message, DIGEST), LIMITS.description);
  return [{ ...embed, description: first }, ...more.map((description) => ({ description }))];
}

const refusal = z.object({ message: z.string(), code: z.number().optional(), retry_after: z.number().optional() });
/** An address with no version gets an old API, which names only the fields that it refuses: `{"embeds": ["0"]}`. */
const refusedFields = z
  .record(z.string(), z.array(z.string()))
  .transform((named): z.infer<typeof refusal> => ({ message: `Invalid ${Object.keys(named).join(", ")}` }));

function classify(answer: HttpAnswer, now: Date): Outcome {
  const { status, headers } = answer;
  const body = isSuccess(answer)
    ? undefined
    : parseAnswer(status === 400 ? refusal.or(refusedFields) : refusal, answer);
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
  holds: (digest) => digestLines(digest, DIGEST).join("\n").length <= DIGEST_LIMIT,
  markup: {
    name: "Discord's Markdown, such as **bold** and [label](address)",
    escape: (text) => (isAddress(text) ? escapeAddress(text) : escapeDiscord(text)),
    longest: LIMITS.description,
  },

  async send(config, message, { transport }, now) {
    const url = new URL(config.url);
    // Without `wait`, Discord answers 204 even for a message that it did not save.
    url.searchParams.set("wait", "true");
    const body = { embeds: embedsOf(message), ...discordMentions(message.mentions ?? []) };
    const post = (more = {}) => transport.post(url.href, JSON.stringify({ ...body, ...more }), HEADERS);
    const answer = await post();
    // Nothing in the address says that it is a forum's, and other channels refuse a thread's name.
    const isForum = answer.status === 400 && parseAnswer(refusal, answer)?.code === FORUM_NEEDS_THREAD;
    return classify(
      isForum ? await post({ thread_name: shorten(cardFor(message).preview, LIMITS.thread) }) : answer,
      now,
    );
  },
};
