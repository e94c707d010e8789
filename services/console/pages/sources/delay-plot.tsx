import type { FoundItem } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { duration, exactTime } from "../../format/time.ts";
import { axis, Chart, type ChartOptions, timeAxis } from "../../ui/chart.tsx";
import { Card } from "../../ui/page.tsx";

/** A second, ten seconds, a minute, ten minutes, an hour, a day, a month, a year and ten years. */
const MARKS = [1, 10, 60, 600, 3600, 86_400, 2_629_800, 31_557_600, 315_576_000];

// A live item is seconds late and one from the backlog may be years late, so delays are drawn as logarithms.
const options: ChartOptions = (paint) => ({
  height: 210,
  cursor: { y: false, drag: { x: false } },
  scales: {
    x: {
      range({ data: [times] }) {
        const [first = 0, last = 0] = [times[0], times[times.length - 1]];
        const margin = Math.max((last - first) * 0.03, 60);
        return [first - margin, last + margin];
      },
    },
    y: { range: (_plot, _least, most) => [-0.3, Math.max(most + 0.5, 2)] },
  },
  axes: [
    timeAxis(),
    axis({
      size: 52,
      splits: (_plot, _axis, _least, most) => MARKS.map(Math.log10).filter((mark) => mark <= most),
      values: (_plot, marks) => marks.map((mark) => duration(Math.round(10 ** mark))),
    }),
  ],
  series: [
    { label: "Published", value: (_plot, at) => (at === null ? "–" : exactTime(at * 1000)) },
    {
      label: "Fetched after",
      stroke: paint("items"),
      fill: paint("items"),
      paths: () => null,
      points: { show: true, size: 7, fill: paint("items") },
      value: (_plot, delay) => (delay === null ? "–" : duration(10 ** delay)),
    },
  ],
});

/** When each item was published, against how much later it was fetched. */
export function DelayPlot({ items }: { items: FoundItem[] }) {
  const points = items
    .flatMap(({ published_at, fetched_at }) => {
      if (!published_at) return [];
      const published = Date.parse(published_at) / 1000;
      return { published, delay: Math.max(Date.parse(fetched_at) / 1000 - published, 1) };
    })
    .sort((a, b) => a.published - b.published);
  const median = points.map(({ delay }) => delay).sort((a, b) => a - b)[points.length >> 1];
  if (median === undefined) return null;
  const summary = `Median delay ${duration(median)}, over ${counted(points.length, "item")}`;
  return (
    <Card title="Published against fetched" aside={<small>{summary}</small>}>
      <Chart
        summary={summary}
        options={options}
        data={[points.map(({ published }) => published), points.map(({ delay }) => Math.log10(delay))]}
      />
    </Card>
  );
}
