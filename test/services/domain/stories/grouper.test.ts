import fc from "fast-check";
import { expect, test } from "vitest";
import { Grouper } from "../../../../services/domain/stories/grouper.ts";
import { WINDOW_MS } from "../../../../services/domain/stories/window.ts";
import { entryWith } from "../../../support/texts.ts";

const arrival = (id, title, fields = {}, arrivedAt = 0) => ({
  id,
  arrivedAt,
  item: entryWith({ source_id: id, title, ...fields }).item,
});

function storiesOf(titles, fields = (_index) => ({})) {
  const grouper = new Grouper();
  return titles.map((title, index) => grouper.place(arrival(index + 1, title, fields(index))));
}

const FERRY = ["Ferry runs aground off Skye with 200 aboard", "Passengers rescued after Skye ferry runs aground"];

test.each([
  ["English", FERRY[0], "Bank raises interest rates with a warning", FERRY[1]],
  [
    "German",
    "Fähre läuft vor Rügen auf Grund",
    "Die Bank erhöht auf einmal die Zinsen",
    "Rügen: Fähren-Passagiere gerettet, Schiff auf Grund",
  ],
  [
    "Russian",
    "Паром сел на мель у Сахалина",
    "Банк повысил ставку на процент",
    "На Сахалине с парома сняли пассажиров",
  ],
  ["Arabic", "جنوح عبارة قبالة ساحل الإسكندرية", "البنك يرفع أسعار الفائدة", "إنقاذ ركاب عبارة قبالة الإسكندرية"],
  ["Chinese", "渡轮在舟山海域搁浅", "央行宣布上调利率", "舟山海域渡轮搁浅乘客获救"],
  ["Japanese", "佐渡沖でフェリーが座礁", "日銀が金利を引き上げ", "フェリー座礁、佐渡沖で乗客を救助"],
  ["Korean", "제주 앞바다에서 여객선 좌초", "한국은행 기준금리 인상", "제주 여객선 좌초 승객 전원 구조"],
  ["Thai", "เรือเฟอร์รี่เกยตื้นที่เกาะสมุย", "ธนาคารขึ้นดอกเบี้ย", "ช่วยผู้โดยสารเรือเฟอร์รี่เกยตื้นเกาะสมุย"],
])("two reports of an event share a story, and another event has its own: %s", (_, ...titles) => {
  expect(storiesOf(titles)).toEqual([1, 2, 1]);
});

test("the start of the text counts, so posts without titles are grouped", () => {
  expect(storiesOf([null, null], (index) => ({ summary: FERRY[index] }))).toEqual([1, 1]);
});

test.each([
  ["one word", "Titan sinks", "Titan wins"],
  ["common words", "What is it that ferries are for", "What is it that banks are for"],
  [
    "a publisher's name",
    "Ferry sinks in a gale - Harbour Evening Chronicle",
    "Rates rise once more - Harbour Evening Chronicle",
  ],
  ["no words at all", null, "…"],
])("items that share only %s stay apart", (_, ...titles) => {
  expect(storiesOf(titles)).toEqual([1, 2]);
});

test("a source's series is no story, but an aggregator's publishers make one", () => {
  expect(storiesOf(["Weekly harbour notes 11", "Weekly harbour notes 12"], () => ({ source_id: 1 }))).toEqual([1, 2]);
  const fields = () => ({ source_id: 1, url: "https://news.google.com/rss/articles/a" });
  expect(storiesOf([`${FERRY[0]} - Times`, `${FERRY[1]} - Post`], fields)).toEqual([1, 1]);
});

test("reports dated over three days apart are of different events", () => {
  const dated = (days) => (index) => ({ published_at: new Date(index * days * 86_400_000).toISOString() });
  expect([storiesOf(FERRY, dated(3)), storiesOf(FERRY, dated(4))]).toEqual([
    [1, 1],
    [1, 2],
  ]);
});

test("the window is bounded by time and by size", () => {
  const timed = new Grouper();
  timed.place(arrival(1, FERRY[0]));
  expect([timed.place(arrival(2, FERRY[1], {}, WINDOW_MS + 1)), timed.size]).toEqual([2, 1]);

  const small = new Grouper({ capacity: 2 });
  const stories = [FERRY[0], "Rates rise", "Snow falls", FERRY[1]].map((title, id) => small.place(arrival(id, title)));
  expect([stories, small.size, small.oldest]).toEqual([[0, 1, 2, 3], 2, 2]);
});

test("an item that comes again keeps its story, and a story outlives its first item", () => {
  const grouper = new Grouper();
  for (const [index, title] of FERRY.entries()) grouper.place(arrival(index + 1, title));
  expect([grouper.place(arrival(2, "Rates rise")), grouper.size]).toEqual([1, 2]);
  grouper.drop(1);
  expect(grouper.place(arrival(3, FERRY[1]))).toBe(1);
  grouper.drop(2);
  grouper.drop(3);
  expect(grouper.place(arrival(4, FERRY[1]))).toBe(4);
});

test("a grouper restored from the window's items goes on as the first does, whatever was erased or has left", () => {
  const word = fc.constantFrom(
    ..."ferry skye gale bank rates snow strike union vote mayor fire mill wheat price".split(" "),
  );
  const step = fc.record({
    words: fc.array(word, { minLength: 1, maxLength: 5 }),
    source_id: fc.integer({ min: 1, max: 6 }),
    erases: fc.option(fc.nat(60), { freq: 2 }),
  });
  const steps = fc.array(step, { minLength: 300, maxLength: 300 });
  fc.assert(
    fc.property(steps, fc.integer({ min: 100, max: 200 }), (all, restartAt) => {
      const live = new Grouper({ capacity: 90 });
      const restored = new Grouper({ capacity: 90 });
      const stored = new Map();
      for (const [id, { words, source_id, erases }] of all.entries()) {
        if (id === restartAt) {
          for (const [own, story] of stored.values()) if (own.id >= live.oldest!) restored.keep(own, story);
        }
        const next = arrival(id, words.join(" "), { source_id });
        stored.set(id, [next, live.place(next)]);
        if (id >= restartAt) expect(restored.place(next)).toBe(stored.get(id)[1]);
        if (erases === null) continue;
        for (const grouper of [live, restored]) grouper.drop(id - erases);
        stored.delete(id - erases);
      }
    }),
    { seed: 1, numRuns: 12 },
  );
});
