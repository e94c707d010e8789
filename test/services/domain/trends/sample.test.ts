import fc from "fast-check";
import { expect, it } from "vitest";
import { roundTogether, Sample } from "../../../../services/domain/trends/sample.ts";
import { seededRandom } from "../../../bench/matching/entries.ts";

/** Candidate n has the id n, and falls on `days[n]`. */
function sampleOf(days, mostKept = Number.POSITIVE_INFINITY) {
  const sample = new Sample(mostKept);
  for (const [id, day] of days.entries()) sample.add(id, day, 0);
  return sample;
}

function estimate(sample, readings, isMatch, days = 1) {
  for (const row of sample.take(readings)) sample.record(row, isMatch(sample.idOf(row)));
  const sums = new Float64Array(days);
  sample.addTo(sums, "byPeriod");
  return sums;
}

it("reads every candidate once, and is then certain", () => {
  const property = fc.property(fc.nat(300), (length) => {
    const [sample, ids] = [sampleOf(new Int16Array(length)), []];
    const [total] = estimate(sample, length + 5, (id) => ids.push(id) && id % 3 === 0);
    expect([new Set(ids).size, ids.length, total, sample.margin]).toEqual([length, length, Math.ceil(length / 3), 0]);
  });
  fc.assert(property, { seed: 1 });
});

it.each([0.001, 0.05, 0.5, 0.998])("keeps within its margin at a rate of %d", (rate) => {
  const random = seededRandom(7);
  const trials = Array.from({ length: 60 }, () => {
    const isMatch = Array.from({ length: 10_000 }, () => random() < rate);
    const sample = sampleOf(new Int16Array(isMatch.length));
    const [total] = estimate(sample, 500, (id) => isMatch[id]);
    return Math.abs(total - isMatch.filter(Boolean).length) <= sample.margin;
  });
  expect(trials.filter(Boolean).length).toBeGreaterThanOrEqual(54);
});

it.each([0.05, 0.9])("keeps the total of many thin days within its margin at a rate of %d", (rate) => {
  const random = seededRandom(7);
  const days = Int16Array.from({ length: 5000 }, () => random() * 1100);
  const isMatch = Array.from(days, () => random() < rate);
  const sample = sampleOf(days);
  const counts = roundTogether(estimate(sample, 1000, (id) => isMatch[id], 1101));
  const total = counts.reduce((sum, count) => sum + count);
  expect(Math.abs(total - isMatch.filter(Boolean).length)).toBeLessThanOrEqual(sample.margin);
  expect([counts.every(Number.isInteger), counts[1100]]).toEqual([true, 0]);
});

it.each([30_000, 3000])("does not flatten a peak that the candidates lack, if it may keep %i of them", (mostKept) => {
  const days = Int16Array.from({ length: 30_000 }, (_, id) => id / 1000);
  const sample = sampleOf(days, mostKept);
  expect(sample.readable).toBeLessThanOrEqual(mostKept);
  const sums = estimate(sample, 1000, (id) => days[id] === 20, 30);
  expect(sums[20]).toBeGreaterThan(900);
  expect(Math.max(...sums.filter((_, day) => day !== 20))).toBeLessThan(5);
});
