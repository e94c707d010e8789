import { decodeHTML } from "entities";
import { plainText } from "../../feed/text/plain-text.ts";
import { type Card, cardFor } from "../card.ts";
import { digestLines, digestText, entriesOf, entryCard, followsUp, lineOf, PLAIN, type Style } from "../digest.ts";
import { escapeHtml, htmlLink, type Markup } from "../markup.ts";
import type { Content, Digest, Worded } from "../message.ts";
import { joinPresent, shorten } from "../shorten.ts";

/** Gmail clips a message at about 100 kB. */
const MOST_BYTES = 90_000;
/** A longer digest gives each entry a line, in place of its summary and picture. */
const MOST_CARDS = 50;
const MUTED = "color:#666;font-size:13px";
const SUBJECT = /^subject:(.*)\n*/i;

function asText(card: Card): string {
  const link = card.link && `${card.link.action}: ${card.link.url}`;
  return joinPresent([card.headline, card.byline, card.body, link, card.reason], "\n");
}

const paragraph = (text: string | null, style = "") =>
  text && `<p dir="auto" style="margin:6px 0;${style}">${escapeHtml(text)}</p>`;

function asHtml({ icon, headline, byline, body, link, pictureUrl, reason }: Card, tag = "h1"): string {
  const title = `${icon} ${htmlLink(link?.url, escapeHtml(headline))}`;
  return joinPresent(
    [
      `<${tag} dir="auto" style="margin:24px 0 6px;font-size:18px">${title}</${tag}>`,
      paragraph(byline, MUTED),
      pictureUrl && htmlLink(link?.url, `<img src="${escapeHtml(pictureUrl)}" alt="" style="max-width:100%">`),
      paragraph(body),
      paragraph(reason, MUTED),
    ],
    "\n",
  );
}

const BRIEF: Style = {
  heading: (name) => `<h2 dir="auto" style="margin:32px 0 6px;border-bottom:1px solid #ccc">${escapeHtml(name)}</h2>`,
  line: ({ text, url, note }) =>
    `<p dir="auto">${htmlLink(url, escapeHtml(text))} <small>${escapeHtml(note ?? "")}</small></p>`,
};

const briefHtml = (digest: Digest) => digestLines(digest, BRIEF).join("\n");
export const holdsDigest = (digest: Digest) => Buffer.byteLength(briefHtml(digest)) <= MOST_BYTES;

function layOutDigest(digest: Digest) {
  const sections = entriesOf(digest).map(({ name, members }) => ({
    name,
    // A later report of a story gets only a line, under the first.
    cards: members.map((entry, index) => ({
      ...entryCard(entry),
      line: followsUp(members, index) && lineOf(entry, true),
    })),
  }));
  const lead = sections
    .flatMap(({ cards }) => cards)
    .at(digest.alerts.length > 0 ? (digest.notices?.length ?? 0) : 0)?.preview;
  const html = sections
    .flatMap(({ name, cards }) => [
      BRIEF.heading(name),
      ...cards.map((card) => (card.line ? BRIEF.line(card.line) : asHtml(card, "h3"))),
    ])
    .join("\n");
  if (digest.alerts.length > MOST_CARDS || Buffer.byteLength(html) > MOST_BYTES) {
    return { lead, text: digestText(digest), html: briefHtml(digest) };
  }
  const text = sections
    .flatMap(({ name, cards }) => [
      `== ${name} ==`,
      ...cards.map((card) => (card.line ? PLAIN.line(card.line) : asText(card))),
    ])
    .join("\n\n");
  return { lead, text, html };
}

function layOutOwn(content: Content & Worded) {
  const card = cardFor(content);
  const { lead = null, text = null, html = null } = content.type === "digest" ? layOutDigest(content) : {};
  return {
    subject: joinPresent([card.preview, lead], ": "),
    text: joinPresent([asText(card), text], "\n\n"),
    html: joinPresent([asHtml(card), html], "\n"),
  };
}

/** Values are escaped, so any tag is the template's own. One that has none is plain text, whose line breaks count. */
function layOutTemplated(templated: string, usualSubject: string) {
  const body = templated.replace(SUBJECT, "");
  const subject = decodeHTML(SUBJECT.exec(templated)?.[1] ?? "").trim() || usualSubject;
  if (!/<[a-z!]/i.test(body))
    return { subject, text: decodeHTML(body), html: `<div style="white-space:pre-wrap">${body}</div>` };
  const lines = body
    .replace(/<a\s[^<>]*href=["']([^"'<>]+)["'][^<>]*>/gi, "$1 ")
    .split(/<br\s*\/?>|<\/(?:p|li|tr|div|h\d)>/i);
  return {
    subject,
    text: joinPresent(
      lines.map((line) => plainText(line, "html")),
      "\n",
    ),
    html: body,
  };
}

export const emailMarkup: Markup = {
  name: "plain text or HTML, after an optional first line such as Subject: {{ title }}",
  escape: (text) => escapeHtml(text).replaceAll("'", "&#39;"),
  longest: MOST_BYTES,
  // With a subject line always there, a title that begins "Subject:" cannot pass for one.
  prepare: (source) => (/^\s*({%[^%]*%}\s*)*subject:/i.test(source) ? source : `Subject:\n${source}`),
};

export function layOutEmail(content: Content & Worded): { subject: string; text: string; html: string } {
  const own = layOutOwn(content);
  const { templated = "" } = content;
  const { subject, text, html } = templated.replace(SUBJECT, "") ? layOutTemplated(templated, own.subject) : own;
  const page = `<!doctype html>\n<html><body style="font-family:sans-serif;line-height:1.4;max-width:640px">\n${html}\n</body></html>`;
  return {
    // A word joiner keeps mail readers from decoding a title that looks like an encoded word (RFC 2047).
    subject: shorten(subject, 200).replaceAll("=?", "=\u2060?"),
    text: `${text}\n`,
    html: /<html[\s>]/i.test(html) ? html : page,
  };
}
