// What the feeds publish, and so what freshet must end up with. An item leaves its feed only in a later round than its
// last change, and a round ends only when freshet has caught up, so the outcome does not depend on when polls happen.
import { hash } from "node:crypto";
import { rss } from "../support/web.ts";
import { createRandom } from "./random.ts";

export const TENANTS = ["north", "south"];
export const CHANNELS = ["desk", "pager"];
/** Each tenant has these rules, each named after its one keyword. */
export const RULES = { flood: ["desk"], storm: ["desk", "pager"] };

const TOPICS = [[], [], ["flood"], ["storm"], ["flood", "storm"]];
const FEEDS_AT_START = 12;
const MOST_FEEDS = 24;
const BACKLOG = 8;
const WINDOW = 20;

const titleOf = ({ id, words, take, isTeaser }) =>
  `Story ${id} ${[...(isTeaser ? [] : words), "take", take].join(" ")}`;

/** Names a set of `[id, title]` pairs, in whatever order they come. */
export const digestOf = (pairs) => hash("sha256", JSON.stringify(pairs.map(String).sort()));

/** The titles in one of the workload's documents, by id. */
export const titlesIn = (document: string) =>
  new Map([...document.matchAll(/>([^<]+)<\/guid><title>([^<]+)/g)].map(([, id, title]) => [id, title]));

export function createWorkload(seed) {
  const random = createRandom(`workload ${seed}`);
  const feeds: any[] = [];
  /** The articles that must raise an alert. */
  const alerts: { tenant: string; link: string; rules: string[]; round: number }[] = [];
  /** The items whose pages must be read. */
  const articles: any[] = [];
  let round = 0;
  let stories = 0;
  let origins: string[] = [];
  /** The words on each story's page, by its id. */
  const pages = new Map<string, string[]>();

  function publish(feed) {
    const items = [...feed.shown].map((item) => ({ id: item.id, link: item.link, title: titleOf(item) }));
    feed.document = rss(items, { complete: feed.complete });
    Object.assign(feed, { isFetched: false, answers: 0 });
    feed.states.add(digestOf(items.map(({ id, title }) => [id, title])));
  }

  function addStory(carriers, words) {
    const id = `s${++stories}`;
    const link = `${origins[stories % origins.length]}/${id}`;
    pages.set(id, words);
    // Its words are then only on its page.
    const isTeaser = carriers.every((feed) => feed.fullText);
    for (const feed of carriers) {
      const item = { id, link, words, isTeaser, take: 0, round, shared: carriers.length > 1, withdrawn: false };
      if (feed.fullText && feed.joined < round) articles.push({ feed, id, words, round });
      feed.items.push(item);
      feed.shown.add(item);
      feed.lastEdited = undefined;
      publish(feed);
    }
    return link;
  }

  function addNews(carriers, words) {
    const link = addStory(carriers, words);
    if (words.length === 0) return;
    for (const tenant of new Set<string>(carriers.map((feed) => feed.tenant)))
      alerts.push({ tenant, link, rules: words, round });
  }

  function addFeed() {
    const index = feeds.length;
    const feed = {
      index,
      tenant: TENANTS[(index >> 2) % 2],
      complete: index % 3 === 0,
      fullText: index % 2 === 1,
      joined: round,
    };
    feeds.push(Object.assign(feed, { items: [], shown: new Set(), states: new Set([digestOf([])]) }));
    for (let count = 0; count < BACKLOG; count++) addStory([feed], random.pick(TOPICS));
  }

  function edit(feed, item, by) {
    Object.assign(item, { take: item.take + by, round });
    feed.lastEdited = by > 0 ? item : undefined;
  }

  function change(feed, peers) {
    const own = [...feed.shown].filter((item) => !item.shared);
    // Taking an edit back restores the earlier document byte for byte, which stale validators would hide.
    if (feed.lastEdited && random.chance(0.6)) edit(feed, feed.lastEdited, -1);
    else if (own.length > 0 && random.chance(0.3)) edit(feed, random.pick(own), 1);
    else {
      addNews([...new Set([feed, random.chance(0.25) ? random.pick(peers) : feed])], random.pick(TOPICS));
      // Several changes in one document give a snapshot the chance to be served in part.
      if (own.length > 0) edit(feed, random.pick(own), 1);
      const settled = [...feed.shown].filter((item) => item.round < round);
      for (const item of settled.slice(0, Math.min(Math.max(feed.shown.size - WINDOW, 0), 3))) {
        feed.shown.delete(item);
        Object.assign(item, { withdrawn: feed.complete, round });
      }
    }
    publish(feed);
  }

  // A feed stands still in the round in which it joins, so that its backlog is known.
  const established = () => feeds.filter((feed) => feed.joined < round);

  return {
    feeds,
    alerts,
    pages,
    /** Adds the first feeds, whose stories link to these sites. */
    begin(sites) {
      origins = sites;
      while (feeds.length < FEEDS_AT_START) addFeed();
    },
    round: () => round,
    nextRound: () => round++,
    beginRound() {
      round++;
      if (feeds.length < MOST_FEEDS) addFeed();
    },
    step() {
      const peers = established();
      for (const feed of peers) if (random.chance(0.5)) change(feed, peers);
    },
    addNews,
    /** Edits so many items in one document. */
    editFirst(feed, count) {
      for (const item of [...feed.shown].slice(0, count)) edit(feed, item, 1);
      publish(feed);
    },
    /** Items that are stored and will never be withdrawn. */
    lasting: () =>
      established()
        .filter((feed) => !feed.complete)
        .flatMap((feed) => feed.items.filter((item) => item.round < round).map(({ id }) => ({ feed, id }))),
    /** News on a run of feeds that covers each partition. The others stay still, so that no later poll hides a loss. */
    probe() {
      for (const feed of feeds.slice((round % 2) * 4 + 2).slice(0, 4)) addNews([feed], ["storm"]);
    },
    /** The rows that must exist, of those last changed in or after a round. A withdrawn one has no title. */
    rows: (since = 0) =>
      feeds.flatMap((feed) =>
        feed.items
          .filter((item) => item.round >= since)
          .map((item) => ({ key: `${feed.sourceId}:${item.id}`, title: item.withdrawn ? null : titleOf(item) })),
      ),
    /** The articles that must be stored, each with the words that it ends in. */
    articles: (since = 0) =>
      articles
        .filter((article) => article.round >= since)
        .map(({ feed, id, words }) => ({ key: `${feed.sourceId}:${id}`, ending: `${[...words, id].join(" ")}.` })),
    /** The messages that must arrive, as `tenant/channel link`. */
    messages: (since = 0) =>
      alerts
        .filter((alert) => alert.round >= since)
        .flatMap(({ tenant, link, rules }) =>
          [...new Set(rules.flatMap((rule) => RULES[rule]))].map((channel) => `${tenant}/${channel} ${link}`),
        ),
  };
}
