// Publishers of articles, which have a page each.
import { DAY_MS } from "./stage.ts";

const slugOf = (title) => title.toLowerCase().replaceAll(" ", "-");

function createNewsroom(stage) {
  const articles: any[] = [];
  function write(isNews = true) {
    const title = `Flood ${stage.words(stage.whole(3, 6))}`;
    const path = stage.chance(0.5) ? `/news/${slugOf(title)}` : `/p/${1000 + articles.length}`;
    return { ...stage.happen(isNews), number: articles.length, title, path, text: stage.words(30) };
  }
  function work(perPoll) {
    for (let left = stage.poll === 0 ? 12 : stage.whole(0, perPoll); left > 0; left--) articles.unshift(write());
    return articles;
  }
  return { articles, write, work };
}

/** Corrects, re-dates, reorders and takes down its articles, and changes its scheme, its host and its engine. */
export function newsSite(stage) {
  const { articles, write, work } = createNewsroom(stage);
  const site = {
    origin: `http://${stage.host}`,
    engine: "",
    guids: stage.pick(["link", "number", "headline", "none"]),
  };
  const [isShuffled, isCutOff] = [stage.chance(0.3), stage.chance(0.15)];
  const archive = { ...write(false), date: stage.now - 700 * DAY_MS };
  const entryOf = ({ event, number, title, path, text, date }) => {
    const link = site.origin + site.engine + path;
    const guid = { link, number: `${site.engine}${number}`, headline: `${site.engine}${slugOf(title)}-${number}` };
    return { event, guid: guid[site.guids], link, title, text, date };
  };
  const CHANGES = [
    (article) => Object.assign(article, { title: `${article.title} ${stage.word()}` }),
    (article) => Object.assign(article, { text: `${article.text} ${stage.words(4)}` }),
    (article) => Object.assign(article, { date: stage.now }),
  ];
  const MOVES = [
    () => Object.assign(site, { origin: site.origin.replace("http:", "https:") }),
    () => Object.assign(site, { origin: `https://${stage.word()}.${stage.host}` }),
    () => Object.assign(site, { engine: `/${stage.word()}` }),
  ];
  return () => {
    if (stage.poll > 0 && stage.chance(0.4)) stage.pick(CHANGES)(stage.pick(articles.slice(0, 8)));
    if (stage.poll > 0 && stage.chance(0.05)) stage.pick(MOVES)();
    const listed = work(4).slice(0, 15);
    if (stage.poll > 0 && stage.chance(0.05)) listed.push(archive);
    const entries = (isShuffled && !isCutOff ? stage.shuffled(listed) : listed).map(entryOf);
    return [isCutOff ? stage.publish("site", entries, 10) : stage.unreliably("site", entries)];
  };
}

const FORMS = [
  (link, token) => `https://www.google.com/url?rct=j&url=${link}&ct=ga&cd=${token}`,
  (link, token) => `http://www.bing.com/news/apiclick.aspx?tid=${token}&url=${encodeURIComponent(link)}`,
  (link) => `${link}/amp/`,
  (link) => link.replace("://", "://m."),
  (link, token) => `${link}?utm_source=${token}#comments`,
  (link) => `https://www.google.com/amp/s/${link.slice(8)}/amp`,
];

/** One newsroom's articles in its own feed, a proxy's and two aggregators', each of which can be the first to have one. */
export function syndication(stage) {
  const { work } = createNewsroom(stage);
  const feeds = [
    (article, link) => ({ ...article, guid: link, link }),
    (article, link) => ({
      ...article,
      guid: article.number,
      link: `https://proxy.${stage.host}/~r/${stage.token()}`,
      original: link,
    }),
    (article, link) => ({
      ...article,
      guid: stage.token(),
      link: stage.pick(FORMS)(link, stage.token()),
      title: `${article.title} - The Daily`,
      text: article.text.slice(40, 160),
      date: stage.now,
    }),
    ({ event }, link) => ({
      event,
      guid: stage.token(),
      link,
      title: `On a flood: ${stage.words(4)}`,
      text: "Comments",
      date: stage.now,
    }),
  ].map((present) => ({ present, listed: [] as any[], seen: new Set() }));
  return () => {
    const articles = work(3).slice(0, 12);
    return feeds.map(({ present, listed, seen }, index) => {
      for (const article of articles.toReversed()) {
        if (seen.has(article) || (stage.poll > 0 && stage.chance(0.4))) continue;
        seen.add(article);
        listed.unshift(present(article, `https://${stage.host}${article.path}`));
      }
      return stage.publish(`feed ${index}`, listed.slice(0, 15));
    });
  };
}

/** Results that reorder, whose addresses change at every fetch. */
export function searchFeed(stage) {
  const { work } = createNewsroom(stage);
  const address = stage.pick([
    FORMS[0],
    FORMS[1],
    (link, token) => `${link}?sid=${token}`,
    (link, token) => `${link}/${token}`,
  ]);
  const [guids, isDated] = [stage.pick(["link", "none", "none", "steady"]), stage.chance(0.7)];
  return () => {
    const token = stage.token();
    const entries = stage.shuffled(work(3).slice(0, 12)).map(({ event, number, title, path, text, date }) => {
      const link = address(`https://${stage.host}${path}`, token);
      return { event, guid: { link, steady: number }[guids], link, title, text, date: isDated ? date : undefined };
    });
    return [stage.unreliably("results", entries)];
  };
}

/** A feed scraped from a page. It may lack ids, links or dates, make them up, count views, and fail at first. */
export function bridge(stage) {
  const { work } = createNewsroom(stage);
  const guids = stage.pick(["none", "none", "position", "random", "constant", "steady"]);
  const hasLinks = guids === "position" || stage.chance(0.5);
  const [dates, counts] = stage.pick([
    ["true", true],
    ["true", false],
    ["none", guids === "none"],
    ["now", false],
    ["stuck", false],
  ]);
  const failsAtFirst = dates === "true" && stage.chance(0.4);
  return () => {
    const entries = work(3)
      .slice(0, 12)
      .map(({ event, number, title, path, text, date }, position) => ({
        event,
        guid: { position, random: stage.token(), constant: "item", steady: number }[guids],
        link: hasLinks ? `https://${stage.host}${path}` : undefined,
        title,
        text: counts ? `${text} ${stage.poll * 37 + number} views` : text,
        date: { true: date, now: stage.now, stuck: Date.UTC(1997, 0, 24, 9, 30) }[dates],
      }));
    return [failsAtFirst && stage.poll === 0 ? stage.publish("bridge", []) : stage.unreliably("bridge", entries)];
  };
}
