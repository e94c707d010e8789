import uPlot from "uplot";
import type { Overview } from "../../api/types.ts";
import { compact, count, counted } from "../../format/numbers.ts";
import { duration, exactTime } from "../../format/time.ts";
import { axis, Chart, type ChartOptions } from "../../ui/chart.tsx";

const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

const bars = (label: string, fill: string): uPlot.Series => ({
  label,
  fill,
  width: 0,
  paths: uPlot.paths.bars?.({ size: [0.72, 28], radius: 0.15 }),
  points: { show: false },
  value: (plot, value, series, index) => count(index === null ? sum(plot.data[series] as number[]) : value),
});

const sum = (values: number[] = []) => values.reduce((total, value) => total + value, 0);

const options: ChartOptions = (paint) => ({
  height: 200,
  cursor: { y: false, drag: { x: false }, points: { show: false } },
  scales: {
    x: {
      range(plot, first, last) {
        const halfStep = (last - first) / (plot.data[0].length - 1) / 2;
        return [first - halfStep, last + halfStep];
      },
    },
    y: { range: (_plot, _least, most) => [0, Math.max(most * 1.08, 4)] },
  },
  axes: [
    axis({ grid: { show: false }, space: 80, size: 40 }),
    axis({ size: 44, incrs: WHOLE_STEPS, values: (_plot, marks) => marks.map(compact) }),
  ],
  series: [
    { label: "When", value: (_plot, at) => (at ? exactTime(at * 1000) : "in all") },
    bars("Items", paint("items")),
    bars("Alerts", paint("alerts")),
  ],
});

export function ActivityChart({ activity: { buckets, items, alerts, step_seconds } }: Pick<Overview, "activity">) {
  return (
    <Chart
      summary={`${counted(items, "item")} and ${counted(alerts, "alert")}, in steps of ${duration(step_seconds)}`}
      options={options}
      data={[
        buckets.map(({ at }) => Date.parse(at) / 1000),
        buckets.map((bucket) => bucket.items),
        buckets.map((bucket) => bucket.alerts),
      ]}
    />
  );
}
