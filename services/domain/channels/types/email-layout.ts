import { alertCard, type Card, cardFor } from "../card.ts";
import { escapeHtml } from "../markup.ts";
import type { Content } from "../message.ts";
import { joinPresent, shorten } from "../shorten.ts";

function asText(card: Card): string {
  const link = card.link && `${card.link.action}: ${card.link.url}`;
  return joinPresent([card.headline, card.byline, card.body, link, card.reason], "\n");
}

const paragraph = (text: string | null, style = "") =>
  text && `<p dir="auto" style="margin:6px 0;${style}">${escapeHtml(text)}</p>`;

function asHtml({ icon, headline, byline, body, link, pictureUrl, reason }: Card): string {
  const linked = (html: string) => (link ? `<a href="${escapeHtml(link.url)}">${html}</a>` : html);
  const muted = "color:#666;font-size:13px";
  return joinPresent(
    [
      `<h2 dir="auto" style="margin:24px 0 6px;font-size:18px">${icon} ${linked(escapeHtml(headline))}</h2>`,
      paragraph(byline, muted),
      pictureUrl && linked(`<img src="${escapeHtml(pictureUrl)}" alt="" style="max-width:100%">`),
      paragraph(body),
      paragraph(reason, muted),
    ],
    "\n",
  );
}

export function layOutEmail(content: Content): { subject: string; text: string; html: string } {
  const heading = cardFor(content);
  const entries = content.type === "digest" ? content.alerts.map(alertCard) : [];
  const cards = [heading, ...entries];
  const subject = joinPresent([heading.preview, entries[0]?.preview ?? null], ": ");
  const html = cards.map(asHtml).join("\n");
  return {
    // A word joiner keeps mail readers from decoding a title that looks like an encoded word (RFC 2047).
    subject: shorten(subject, 200).replaceAll("=?", "=\u2060?"),
    text: `${cards.map(asText).join("\n\n")}\n`,
    html: `<!doctype html>\n<html><body style="font-family:sans-serif;line-height:1.4;max-width:640px">\n${html}\n</body></html>`,
  };
}
