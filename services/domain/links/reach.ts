/** What a link stands for: one article, a page that may be one, or a page of many such as a home page. */
export type Reach = "article" | "page" | "section";

const SECTION =
  /^(?:status|incidents?|history|alerts?|news|blog|updates?|releases?|changelog|jobs|index|home|latest)$/i;

/** An article's address has a number or a headline in it. `link` is canonical. */
export function reachOf(link: string): Reach {
  const path = link.replace(/^[^/?]*/, "");
  if (/\d/.test(path)) return "article";
  const words =
    path
      .slice(path.lastIndexOf("/") + 1)
      .replace(/\.\w+$/, "")
      .match(/[a-z]+/gi) ?? [];
  if (words.length >= 3) return "article";
  return words.length === 0 || words.some((word) => SECTION.test(word)) ? "section" : "page";
}

/** The link without its query, if the rest names an article: searches add parameters of their own to what they find. */
export function pageOf(link: string): string {
  const [path = link] = link.split("?", 1);
  return reachOf(path) === "article" ? path : link;
}
