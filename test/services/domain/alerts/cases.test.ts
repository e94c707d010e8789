// Feeds that have made readers miss an alert or repeat one, against the reader and the verdict.
import { describe, expect, test } from "vitest";
import { storedFingerprints } from "../../../../services/domain/feed/index.ts";
import { createTenant } from "../../../support/publishers/in-memory.ts";
import { documentOf } from "../../../support/publishers/stage.ts";
import { idsOf, read } from "../feed/documents.ts";

const [HOUR, DAY, NOW] = [3_600_000, 86_400_000, Date.UTC(2027, 0, 10, 12, 7, 9)];
const range = (count) => Array.from({ length: count }, (_, n) => n);
const name = (n) => [...n.toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join("");

/** Each argument is a poll of one feed, an hour apart; the first adds the source. */
function follow(polls, rule: any = { query: "flood" }, options = {}) {
  const tenant = createTenant(rule);
  const readings = polls.map((entries, n) => tenant.poll(1, documentOf(entries), NOW + n * HOUR, options));
  const revisions = [...tenant.items.values()].flat().length;
  return { ...tenant, readings, revisions, titles: tenant.raised().map(({ item }) => item.title) };
}

/** Each entry comes in a feed of its own. */
function inFeeds(entries, rule: any = { query: "flood" }) {
  const tenant = createTenant(rule);
  for (const [index, entry] of entries.entries()) {
    for (const listed of [[], [{ guid: "a", ...entry }]]) tenant.poll(index + 1, documentOf(listed), NOW);
  }
  return tenant.raised().length;
}

/** Polls that each add an entry on top. */
const growing = (first, ...later) => range(later.length + 1).map((n) => [...later.slice(0, n).reverse(), ...first]);

describe("different entries", () => {
  test.each([
    ["in RSS", (date) => ({ date })],
    ["with Atom's updated", (updated) => ({ updated })],
  ])("that all have one guid and link are each kept %s", (_, dated) => {
    const link = "https://example.com/incidents.cfm";
    const all = ["Crash on Hill Street", "Fire at Mill Lane", "Fire at Quay Road", "Road shut", "Tree down"].map(
      (title, n) => ({ guid: link, link, title, ...dated(NOW - n * HOUR) }),
    );
    const { items, titles } = follow([all.slice(3), all], { query: "fire" });
    expect([items.size, titles]).toEqual([5, ["Fire at Mill Lane", "Fire at Quay Road"]]);
  });

  test.each([
    ["related titles", (n) => ({ title: `Flood at ${name(n)}`, updated: NOW + n * HOUR })],
    ["numbered titles", (n) => ({ title: `Flood ${n}`, date: NOW + n * HOUR, updated: NOW + n * HOUR })],
    ["the same words", (n) => ({ title: "Flood", updated: NOW + n * HOUR })],
  ])("with one id and link are no versions, though they have %s and their own updated", (_, shape) => {
    const entry = (n) => ({ guid: "a", link: "https://example.com/incidents.cfm", ...shape(n) });
    const { items, titles } = follow(growing([], ...range(3).map(entry)));
    expect([items.size, titles.length]).toEqual([3, 3]);
  });

  test.each([
    ["on a status page", "https://example.com/incidents.cfm", () => "Crews are there."],
    ["with no link", undefined, name],
  ])("alert in turn under one id %s", (_, link, textOf) => {
    const entry = (title, n) => [{ guid: "a", link, title, text: textOf(n), date: NOW + n * HOUR }];
    expect(follow([[], ...["Flood at the weir", "Mill Lane flood"].map(entry)]).titles).toHaveLength(2);
  });

  test.each([
    ["an id in the query", (n) => ({ link: `https://example.com/v2/jobs/view?id=${n}`, title: "Flood engineer" })],
    ["a fragment", (n) => ({ link: `https://example.com/2027/log#v${n}`, title: `Flood 1.${n + 1}` })],
  ])("in two feeds each alert if only %s tells their links apart", (_, shape) => {
    expect(inFeeds(range(2).map((n) => ({ ...shape(n), date: NOW - n * HOUR })))).toBe(2);
  });

  test.each([(n) => `check-${n}`, () => undefined])(
    "that read alike each alert while the earlier stay listed",
    (guid) => {
      const check = (n) => ({
        guid: guid(n),
        link: "https://example.com/monitors/api",
        title: "API is down",
        text: "No answer",
        date: NOW + n * DAY,
      });
      expect(follow(growing([], ...range(3).map(check)), { query: "down" }).titles).toHaveLength(3);
    },
  );

  test.each(["/", "/status", "/v2/status", "/system", "/current-service-health"])(
    "in two feeds each alert though both link to %s",
    (path) => {
      const link = `https://status.example.com${path}`;
      const entries = ["Database errors in Dublin", "Database errors in Tokyo"].map((title, n) => ({
        title,
        link,
        date: NOW - n * HOUR,
      }));
      expect(inFeeds(entries, { query: "errors" })).toBe(2);
    },
  );

  test("alert in turn under one id, and a slid window of numbered ids repeats none", () => {
    const story = (n) => ({
      link: `https://example.com/${name(n)}`,
      title: `Flood at ${name(n)}`,
      date: NOW + n * 1000,
    });
    const numbered = (last) => range(3).map((guid) => ({ guid, ...story(last - guid) }));
    expect(follow([2, 3, 4].map(numbered)).titles).toEqual(["Flood at d", "Flood at e"]);
    expect(follow([2, 3, 4].map((n) => [{ guid: "latest", ...story(n) }])).items.size).toBe(3);
  });
});

describe("one article", () => {
  const wrapped = (cd) => `https://www.google.com/url?url=https://example.com/weir&cd=${cd}`;

  test("alerts once behind wrappers, and its own site counts", () => {
    const links = [wrapped("AAA"), wrapped("BBB"), "https://example.com/weir"];
    const entries = links.map((link, n) => ({ link, title: `Flood ${name(n)}`, date: NOW - n * HOUR }));
    expect([inFeeds(entries), inFeeds(entries.slice(0, 1), { query: "site:example.com" })]).toEqual([1, 1]);
    const proxied = { link: "https://feeds.example.org/~r/1", original: "https://example.com/weir", title: "Flood" };
    expect([inFeeds([proxied, entries[0]]), inFeeds([proxied], { query: "site:example.com" })]).toEqual([1, 1]);
  });

  test("alerts once under the parameters of two searches", () => {
    const found = (search) => ({ link: `https://example.com/38123456/?ff=${search}`, title: "Flood risk" });
    expect(inFeeds([found(1), found(2)])).toBe(1);
  });

  test("alerts once when a correction changes its guid, though its link is short and its date is on the hour", () => {
    const entry = (title) => [{ guid: title, title, link: "https://example.com/dam", date: Date.UTC(2027, 0, 10, 9) }];
    expect(follow([[], ...["Flood eaess", "Flood eases"].map(entry)]).titles).toHaveLength(1);
  });

  test("alerts once when its guid, date and title all change", () => {
    const versions = ["Flood hits town", "Flood hits town", "Town cleared after flood"].map((title, n) => [
      {
        guid: `https://example.com/c2#${n}`,
        link: "https://example.com/c2",
        title,
        text: "Homes are empty.",
        date: NOW + n * HOUR,
      },
    ]);
    expect(follow([[], ...versions]).titles).toHaveLength(1);
  });
});

describe("what changes at every poll", () => {
  const story = (n) => ({ title: `Flood at ${name(n)}`, text: `News of ${name(n)}.`, date: NOW + n * 1000 });
  const page = (n) => `https://example.com/view?id=${n}`;
  const churn = (shape, options = {}) =>
    follow(
      [[], ...range(20).map((poll) => range(50).map((n) => ({ ...story(n), ...shape(n, poll) })))],
      undefined,
      options,
    );

  test.each([
    ["a session in the link", (n, poll) => ({ link: `${page(n)}&sid=${poll}` })],
    ["a session in the guid, with no dates", (n, poll) => ({ guid: `${page(n)}&sid=${poll}`, date: undefined })],
    [
      "Bing's token",
      (n, poll) => ({ link: `http://www.bing.com/news/apiclick.aspx?tid=${poll}&url=${encodeURIComponent(page(n))}` }),
    ],
    ["a count of views, with no id or link", (n, poll) => ({ text: `${story(n).text} ${990 + poll + n} views` })],
  ])("makes no new item: %s", (_, shape) => {
    const { items, titles, revisions, readings } = churn(shape);
    expect([items.size, titles.length, readings.at(-1).feed.unsteady_ids]).toEqual([50, 50, true]);
    expect(revisions).toBeLessThanOrEqual(200);
  });

  test.each([
    ["a counter", (n, poll) => ({ guid: n, text: `Seen ${(999 + poll).toLocaleString("en")} times` })],
    ["a clock", (n, poll) => ({ guid: n, text: `As of 12:${10 + poll}` })],
    ["the date", (n, poll) => ({ guid: n, date: NOW + poll * HOUR })],
  ])("stops making revisions, unless ids are taken at their word: %s", (_, shape) => {
    const { revisions, readings } = churn(shape);
    expect([revisions, readings.at(-1).feed.unsteady_numbers]).toEqual([200, true]);
    expect(churn(shape, { identity: "id" }).revisions).toBe(1000);
  });

  test("hides no edit of the words, and its last value is stored once it stands still", () => {
    const at = (count, more = "") =>
      range(3).map((guid) => ({ guid, title: "Level", text: `${count} views${guid ? "" : more}` }));
    const { titles, items, readings } = follow([
      ...range(10).map((n) => at(n)),
      at(10, " of the flood"),
      ...range(5).map(() => at(11, " of the flood")),
    ]);
    expect([titles, readings[10].isUnsettled, readings.at(-1).isUnsettled]).toEqual([["Level"], true, false]);
    expect([...items.values()].map((revisions) => revisions.at(-1).entry.item.summary.slice(0, 8))).toEqual(
      Array(3).fill("11 views"),
    );
  });

  test("stops making revisions though unchanged polls come between", () => {
    const at = (poll) => range(3).map((guid) => ({ guid, title: "Level", text: `${poll >> 1} views` }));
    expect(follow(range(40).map(at)).revisions).toBeLessThanOrEqual(3 * 7);
  });

  test("alerts for the value at which it comes to rest", () => {
    const at = (poll) => range(3).map((guid) => ({ guid, text: `Level ${Math.min(poll, 9) + 100 * guid}` }));
    expect(follow(range(14).map(at), { query: '"level 9"' }).titles).toHaveLength(1);
  });

  test("hides no change to a number that has stood still", () => {
    const at = (poll) => range(3).map((guid) => ({ guid, text: `CVE-2027-${poll < 8 ? 1 : guid}, ${poll} views` }));
    expect(follow(range(9).map(at), { query: "CVE-2027-2" }).titles).toHaveLength(1);
  });

  test("keeps the item of an entry that left before its link was seen to change", () => {
    const at = (listed, poll) => listed.map((n) => ({ ...story(n), link: `${page(n)}&sid=${poll}` }));
    expect(follow([range(2), [1, 2], [0, 2]].map(at)).items.size).toBe(3);
  });

  test("is held back from the same poll in a replay", () => {
    const documents = range(6).map((poll) => documentOf(range(3).map((guid) => ({ guid, text: `${poll} views` }))));
    const given = (known?) =>
      documents.map((document) => {
        const reading = read(document, known);
        known = reading.fingerprints;
        return reading.entries.length;
      });
    expect(given(storedFingerprints(read(documents[3]).entries))).toEqual(given());
  });

  test("makes no new item in an undated feed of two entries", () => {
    const at = (poll) => range(2).map((n) => ({ title: story(n).title, link: `${page(n)}&sid=${poll}` }));
    expect(follow(range(5).map(at)).items.size).toBe(2);
  });

  test("keeps its items when only what is stored is known", () => {
    const at = (poll) => documentOf(range(5).map((n) => ({ ...story(n), link: `${page(n)}&sid=${poll}` })));
    const first = read(at(1));
    expect(idsOf(read(at(7), storedFingerprints(first.entries)))).toEqual(idsOf(first));
  });

  test.each([
    ["link", (poll) => ({ guid: poll, link: page(1), title: `Flood ${name(poll)}` }), 1],
    ["title_and_date", (poll) => ({ guid: poll, link: page(poll), title: "Flood", text: name(poll), date: NOW }), 1],
    ["id", (poll) => ({ guid: poll, link: page(1), title: "Flood", date: NOW }), 3],
  ])("is identified by %s if the user says so", (identity, entry, count) => {
    const { items, titles } = follow([[], ...range(3).map((poll) => [entry(poll)])], undefined, { identity });
    expect([items.size, titles.length]).toEqual([count, count]);
  });
});

describe("a date", () => {
  const recent = { guid: "r", title: "Calm", date: NOW - HOUR };
  const old = { guid: "o", title: "Flood", date: NOW - 19 * DAY };

  test("is old beside newer ones, unless the entry was updated since", () => {
    expect(follow(growing([recent], old)).alerts).toMatchObject([{ heldReason: "old" }]);
    expect(follow(growing([recent], { ...old, updated: NOW })).titles).toEqual(["Flood"]);
    const advisory = (text, updated?) => [recent, { ...old, title: "Advisory", text, updated }];
    expect(
      follow([advisory("A fix is planned."), advisory("Now exploited.", NOW)], { query: "exploited" }).titles,
    ).toHaveLength(1);
  });

  test.each([
    ["stands still", () => Date.UTC(1997, 0, 24)],
    ["is a year behind", (n) => NOW - 365 * DAY + n * HOUR],
  ])("is not old in a feed whose clock %s", (_, date) => {
    const [first, ...later] = range(3).map((n) => ({ guid: n, title: `Flood ${n}`, date: date(n) }));
    expect(follow(growing([first], ...later)).titles).toEqual(["Flood 1", "Flood 2"]);
  });
});

describe("backlog", () => {
  const earlier = range(8).map((n) => ({ guid: n, title: `Flood ${n}`, date: NOW - DAY - (n * DAY) / 2 }));
  const fresh = { guid: "new", title: "Flood now", date: NOW + HOUR };

  test.each([[[]], [[{ title: "Bridge error 500", date: NOW }]]])(
    "comes with the second poll if the first had none of it",
    (first) => {
      expect(follow([first, [fresh, ...earlier]]).titles).toEqual(["Flood now"]);
    },
  );

  test("is not what follows all that the feed had before", () => {
    expect(follow([earlier.slice(5), earlier.slice(0, 3)]).titles).toHaveLength(3);
  });

  test("includes, after an upgrade, the entries that were taken for older versions of a stored item", () => {
    const all = range(4).map((n) => ({ guid: "a", title: `Flood ${name(n)}`, date: NOW - n * HOUR }));
    const stored = storedFingerprints(read(documentOf([all[1]])).entries);
    const arrivals = read(documentOf(all), stored).arrivals({ standing: "caught_up", addedAt: 0 });
    expect([arrivals[0], ...arrivals.slice(2)].map(({ isNews }) => isNews)).toEqual([true, false, false]);
  });

  test("is not what a feed that is always cut off gains, though it is what the cut hid", () => {
    const tenant = createTenant({ query: "flood" });
    const documents = [documentOf(earlier, 4), documentOf([fresh, ...earlier], 4), documentOf([fresh, ...earlier])];
    for (const document of documents) tenant.poll(1, document, NOW);
    expect([tenant.items.size, tenant.raised()]).toMatchObject([9, [{ item: { title: "Flood now" } }]]);
  });
});

describe("an edit", () => {
  const edits = (texts, dateAt = (_) => NOW) => [
    [],
    ...texts.map((text, n) => [{ guid: "a", title: "Gauge", text, date: dateAt(n) }]),
  ];
  const moving = (n) => NOW + n * HOUR;

  test("that goes back to an earlier wording is news only under a later date", () => {
    const texts = range(5).map((n) => `Updated Jul ${24 + (n % 2)}`);
    const rule = { query: "gauge", alert_on_edits: true };
    expect([edits(texts), edits(texts, moving)].map((polls) => follow(polls, rule).titles.length)).toEqual([2, 5]);
    const states = ["In flood", "Normal", "In flood"];
    expect([edits(states), edits(states, moving)].map((polls) => follow(polls).titles.length)).toEqual([1, 2]);
  });

  test("alerts for each word that newly matches, once", () => {
    const texts = ["CVE-2027-1", "CVE-2027-1 is fixed", "CVE-2027-1 and CVE-2027-2", "CVE-2027-1", "CVE-2027-2 too"];
    const { alerts } = follow(edits(texts), { query: "CVE-20*" });
    expect(alerts.map(({ matches }) => matches[0].words[0])).toEqual(["CVE-2027-1", "CVE-2027-2"]);
  });
});
