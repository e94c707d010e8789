/** What a link stands for: one article, a page that may be one, or a page of many such as a home page. */
export type Reach = "article" | "page" | "section";

const STATUS_PAGE = /^status\.[^/]*(?:\/[^/]*)?$|\b(?:status|incidents?|history|health)(?:\.\w+)?$/i;
const SECTION = /^(?:alerts?|news|blog|updates?|releases?|notes|changelog|jobs|index|home|latest|current|all|press)$/i;
/** The query of a script, or one with an id, says which page it is. */
const TELLING_QUERY = /\.(?:php|aspx?|cfm|jsp|cgi|do)\?|[?&](?:\w+_|job|item|story|article)?id=/i;

/** An article's address has a number or a headline in it. `link` is canonical. */
export function reachOf(link: string): Reach {
  const path = link.replace(/^[^/?]*/, "");
  const words =
    path
      .slice(path.lastIndexOf("/") + 1)
      .replace(/\.\w+$/, "")
      .match(/[a-z]+/gi) ?? [];
  if (words.length <= 3 && !/\d\d/.test(path) && STATUS_PAGE.test(link)) return "section";
  if (/\d/.test(path)) return "article";
  if (words.every((word) => SECTION.test(word))) return "section";
  return words.length >= 3 ? "article" : "page";
}

/** The link without its query, if the rest names an article: searches add parameters of their own to what they find. */
export function pageOf(link: string): string {
  const [path = link] = link.split("?", 1);
  return reachOf(path) === "article" && !TELLING_QUERY.test(link) ? path : link;
}
