import { conformOutsideEntry } from "../../../services/domain/producers/outside-entry.ts";
import { createRandom } from "../../chaos/random.ts";
import { entryWith } from "../../support/texts.ts";

export interface Article {
  title: string;
  text: string;
}

const BYLINES = [
  "By Ann Lee",
  "By Ann Lee and Tom Okafor, Associated Press.",
  "LONDON (Reuters) -",
  "Marta Ruiz | Staff Writer | March 4, 2025 | 5 min read",
  "This story was originally published by the Harbour Times.",
];
const FOOTERS = [
  "The post TITLE appeared first on Harbour Times.",
  "© 2025 Harbour Media Inc. All rights reserved.",
  "Subscribe to our newsletter. You can leave whenever you like.",
  "(Reporting by Ann Lee; Editing by Tom Okafor)",
  "Read more at https://times.example/more",
  "Source: Harbour Wire",
];
const NEWS = [
  "Update: two people have died.",
  "The company said on Friday that it had withdrawn the product, and that its chief executive would resign.",
  "Police have since arrested a man. He is due in court on Monday, and a second suspect is still being sought.",
];

/** For each kind of change, what it makes of an article. Changes that a text gives no room for return it as it was. */
export function changesFor(seed: string) {
  const { pick, between } = createRandom(seed);
  const words = (text: string) => text.split(/\s+/);
  const paragraphs = (text: string) => text.split(/\n+/);
  const withText = (change) => (article: Article) => ({ ...article, text: change(article.text, article.title) });
  const inMiddle = (choices) =>
    withText((text) => text.replace(/(?<=.{200}[a-z]{3}\.)\s+(?=[A-Z])/s, ` ${pick(choices)} `));

  const headline = ({ text }: Article) => ({ text, title: words(text).slice(12, 21).join(" ") });
  const byline = withText((text) => `${pick(BYLINES)}\n${text}`);
  const footer = withText((text, title) => `${text}\n${pick(FOOTERS).replace("TITLE", () => title)}`);
  const cutShort = withText((text) => {
    const start = words(text).slice(0, Math.floor(between(60, 300)));
    return start.join(" ") + pick(["", "…", " […]", "... Continue reading"]);
  });
  const copies = {
    "another link": (article: Article) => article,
    "another headline": headline,
    "the publisher in the title": ({ title, text }: Article) => ({ title: `${title} - Harbour Times`, text }),
    byline,
    footer,
    "cut at a word": cutShort,
    "cut at any letter": withText((text) => `${text.slice(0, Math.floor(between(480, 1500)))}…`),
    "last paragraphs left out": withText((text) => text.replace(/(?<=^.{600,})\n.*/s, "")),
    "an advertisement": inMiddle(["Advertisement", "Story continues below."]),
    "other quotes and dashes": withText((text) => text.replace(/[’‘]/g, "'").replace(/[“”]/g, '"').replace(/—/g, "--")),
    "headline, byline, cut and footer": (article: Article) => footer(byline(cutShort(headline(article)))),
  };
  const others = {
    "news at the start": withText((text) => `${pick(NEWS)}\n${text}`),
    "news in the middle": inMiddle(NEWS),
    "news at the end": withText((text) => `${text}\n${pick(NEWS)}`),
    "news before a footer": (article: Article) => footer(withText((text) => `${text}\n${pick(NEWS)}`)(article)),
    "another number": withText((text) => text.replace(/\d+/, (number) => `${Number(number) + 1}`)),
    "another name": withText((text) => text.replace(/(?<=[a-z] )[A-Z][a-z]{3,}/, "Zanzibar")),
    "a denial": withText((text) => text.replace(/ (is|are|was|will|can) /, " $1 not ")),
    "another first paragraph": withText((text) => [pick(NEWS), ...paragraphs(text).slice(1)].join("\n")),
  };
  return { copies, others };
}

/** As a feed would bring it: with its whole text, or with only a summary's worth. */
export function entryOf({ title, text }: Article, source_id: number, isWhole = true) {
  const url = `https://site${source_id}.example/a`;
  const entry = conformOutsideEntry(entryWith({ source_id, url, title, summary: text }));
  return isWhole ? entry : { ...entry, details: null };
}
