import { type Card, cardFor } from "../card.ts";
import type { Driver } from "../driver.ts";
import { type ValuesOf, webhookAddress } from "../fields.ts";
import { escapeSlack } from "../markup.ts";
import { classifyHttp, type HttpAnswer, type Outcome } from "../outcome.ts";
import { secretsInUrl, siteOf } from "../redact.ts";
import { joinPresent, shortenEscaped } from "../shorten.ts";

const fields = { url: webhookAddress("The address of an incoming webhook.") };

const HEADER_LIMIT = 150;
const TEXT_LIMIT = 3000;

/** Slack's markup has no escape for `*` or `_`, so a feed's words go only where markup is off. */
const plain = (text: string, limit: number) => ({
  type: "plain_text",
  text: shortenEscaped(text, limit, escapeSlack),
  emoji: false,
});

function linkElement({ url, action }: NonNullable<Card["link"]>) {
  const text = `<${escapeSlack(url).replaceAll("|", "%7C")}|${action}>`;
  return text.length <= TEXT_LIMIT && { type: "mrkdwn", text, verbatim: true };
}

function render(card: Card) {
  const headline = `${card.icon} ${card.headline}`;
  const link = card.link && linkElement(card.link);
  const notes = [card.byline, card.reason].flatMap((note) => (note ? [plain(note, TEXT_LIMIT)] : []));
  const blocks = [
    escapeSlack(headline).length <= HEADER_LIMIT
      ? { type: "header", text: plain(headline, HEADER_LIMIT) }
      : { type: "section", text: plain(headline, TEXT_LIMIT) },
    card.body && { type: "section", text: plain(card.body, TEXT_LIMIT) },
    link && { type: "section", text: link },
    notes.length > 0 && { type: "context", elements: notes },
  ];
  return {
    // Shown in notifications, and by look-alike servers that ignore blocks.
    text: shortenEscaped(
      joinPresent([headline, card.link?.url ?? card.body, card.reason], "\n"),
      TEXT_LIMIT,
      escapeSlack,
    ),
    mrkdwn: false,
    blocks: blocks.filter(Boolean),
    unfurl_links: false,
    unfurl_media: card.pictureUrl !== null,
  };
}

function classify(answer: HttpAnswer, now: Date): Outcome {
  // Slack's errors are bare tokens such as `channel_is_archived`. Anything else came from something in between.
  const token = /^[a-z_]{1,60}$/.exec(answer.text.trim())?.[0] ?? null;
  const error = joinPresent([`Slack answered ${answer.status}`, token], ": ");
  const outcome = classifyHttp(answer, now, error);
  if (!token || outcome.result !== "failed" || answer.status >= 500) return outcome;
  if (answer.status === 400 && token !== "invalid_token") return { ...outcome, result: "rejected" };
  return { ...outcome, result: "gone", error: `${error}. Make a new incoming webhook in Slack, and give its address` };
}

export const slack: Driver<ValuesOf<typeof fields>> = {
  label: "Slack",
  fields,
  mainField: "url",
  example: "https://hooks.slack.com/services/…",
  ownAddress: /^https:\/\/hooks\.slack\.com\/services\//i,

  concurrency: 1,
  describe: ({ url }) => siteOf(url),
  secrets: ({ url }) => secretsInUrl(url),
  pace: () => ({ intervalMs: 1000, burst: 1 }),

  async send({ url }, message, { transport }, now) {
    return classify(await transport.post(url, JSON.stringify(render(cardFor(message)))), now);
  },
};
