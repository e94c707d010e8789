import { useState } from "react";
import { startOfDay } from "../../format/time.ts";
import { useFilters } from "../../ui/address.ts";
import { Choice } from "../../ui/filters.tsx";

const PERIODS = {
  "": "Any time",
  day: "Last day",
  week: "Last week",
  month: "Last month",
  year: "Last year",
  dates: "Between dates",
};
const DAYS = { day: 1, week: 7, month: 30, year: 365 };
const DAY_MS = 86_400_000;
const ENDS = { from: "From", to: "To" };

/** The times of publication that the address asks for. */
export function usePeriod(): { since?: string; until?: string } {
  const filters = useFilters();
  const [openedAt] = useState(Date.now);
  const period = filters.choice("period", ["day", "week", "month", "year", "dates"]);
  if (period === "dates") return { since: startOfDay(filters.text("from")), until: startOfDay(filters.text("to"), 1) };
  return { since: period && new Date(openedAt - DAYS[period] * DAY_MS).toISOString() };
}

export function PeriodFilter() {
  const filters = useFilters();
  const period = filters.text("period");
  return (
    <>
      <Choice label="Published" options={PERIODS} value={period} onChange={(period) => filters.set({ period })} />
      {period === "dates" &&
        Object.entries(ENDS).map(([name, label]) => (
          <input
            key={name}
            type="date"
            aria-label={label}
            defaultValue={filters.text(name)}
            onChange={({ target }) => filters.set({ [name]: target.value })}
          />
        ))}
    </>
  );
}
