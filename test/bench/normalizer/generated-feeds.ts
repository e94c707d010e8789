const WORDS =
  "river weir otter flood gauge ferry silt reed heron sluice estuary barge café tide — level the of a".split(" ");

function prose(seed: number, words: number): string {
  return Array.from({ length: words }, (_, i) => WORDS[(seed * 7 + i * i + (i >> 2)) % WORDS.length]).join(" ");
}

function item(seed: number, mostParagraphs: number): string {
  const paragraphs = Array.from(
    { length: seed % (mostParagraphs + 1) },
    (_, i) => `<p>${prose(seed + i, 60)} <a href="https://example.com/${i}">more</a></p>`,
  ).join("\n");
  const body = seed % 2 ? `<![CDATA[${paragraphs}]]>` : paragraphs.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `<item><title>${prose(seed, 8)}</title><link>https://example.com/posts/${seed}</link>
<guid isPermaLink="false">post-${seed}</guid><pubDate>${new Date(1.7e12 + seed * 6e4).toUTCString()}</pubDate>
<dc:creator>${prose(seed, 2)}</dc:creator><category>${prose(seed, 1)}</category>
<description>${prose(seed, 40)}</description><content:encoded>${body}</content:encoded></item>\n`;
}

/** A blog's feed, for runs without a folder of real feeds. */
export function generatedFeed(number: number, { entries = 50, mostParagraphs = 7 } = {}): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>Feed ${number}</title><link>https://example.com/</link><description>Generated</description>
${Array.from({ length: entries }, (_, i) => item(number * entries + i, mostParagraphs)).join("")}</channel></rss>`;
}
