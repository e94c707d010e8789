// What a simulated publisher works with. An entry's `event` is the truth: entries with one event are one piece of news,
// whatever else differs. It is written as the author, which no decision looks at.
import { createRandom } from "../../chaos/random.ts";

export const KEYWORD = "flood";
export const POLLS = 36;
export const POLL_GAP_MS = 20 * 60_000;
export const DAY_MS = 86_400_000;

const SYLLABLES = "ba den fi gor hal im ju kel lo mar nu ost pra qui ren sol tav ul ven wy".split(" ");

const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const element = (name, value) => (value === undefined ? "" : `<${name}>${escaped(value)}</${name}>`);

function itemXml({ event, guid, link, original, title, text, date, updated, file }) {
  const fields = [
    guid === undefined ? "" : `<guid isPermaLink="false">${escaped(guid)}</guid>`,
    element("title", title),
    element("link", link),
    element("feedburner:origLink", original),
    element("description", text),
    element("pubDate", date && new Date(date).toUTCString()),
    element("atom:updated", updated && new Date(updated).toISOString()),
    element("dc:creator", event),
    file ? `<enclosure type="audio/mpeg" url="${escaped(file)}"/>` : "",
  ];
  return `<item>${fields.join("")}</item>`;
}

/** `cutAfter` ends the document in the middle of an entry. */
export function documentOf(entries, cutAfter = entries.length) {
  const listed = entries.slice(0, cutAfter).map(itemXml).join("\n");
  const end = cutAfter < entries.length ? "<item><title>Unfin" : "</channel></rss>";
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>Riverside</title>${listed}${end}`;
}

export function createStage(seed: string, start: number) {
  const random = createRandom(seed);
  const word = () => Array.from({ length: 3 }, () => random.pick(SYLLABLES)).join("");
  const words = (count) => Array.from({ length: count }, word).join(" ");
  let events = 0;
  const stage = {
    ...random,
    word,
    words,
    host: `${seed.replace(/\W+/g, "-")}.example`,
    poll: 0,
    now: start,
    /** The events that must alert once. No other may alert. */
    news: new Set<string>(),
    /** Each different form in which an event was listed with the keyword. */
    forms: new Set<string>(),
    whole: (low, high) => Math.floor(random.between(low, high + 1)),
    token: () => Math.floor(random.between(1e9, 9e9)).toString(36),

    /** Something that happens now. Before the first poll it happened in the last days, and is no news. */
    happen(isNews = true) {
      const date = stage.now - (stage.poll === 0 ? 3 * DAY_MS - events * 3_599_000 : 60_000 + (events % 97) * 7000);
      return { event: `${isNews && stage.poll > 0 ? "news" : "past"} ${seed} ${++events}`, date: date - (date % 1000) };
    },

    publish(feed, entries, cutAfter = entries.length) {
      for (const entry of entries.slice(0, cutAfter)) {
        if (!`${entry.title} ${entry.text}`.toLowerCase().includes(KEYWORD)) continue;
        stage.forms.add(feed + JSON.stringify(entry));
        if (entry.event.startsWith("news")) stage.news.add(entry.event);
      }
      return documentOf(entries, cutAfter);
    },

    /** The document, or now and then what a feed serves when it is in trouble. */
    unreliably(feed, entries) {
      if (stage.poll === 0 || !random.chance(0.06)) return stage.publish(feed, entries);
      const error = {
        event: "none",
        title: `Bridge error ${stage.whole(500, 504)}`,
        text: stage.token(),
        date: stage.now,
      };
      return stage.publish(feed, random.pick([[], [error]]));
    },
  };
  return stage;
}
