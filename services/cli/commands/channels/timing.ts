import type { Command } from "commander";
import type { Timing } from "../../../domain/channels/timing.ts";

export interface TimingOptions {
  schedule?: string | false;
  days?: string;
  quiet?: string | false;
  timeZone?: string;
}

export function withTiming(command: Command): Command {
  return command
    .option("--schedule <times>", "send only briefings, at these times, such as 08:00 or 08:00,17:30")
    .option("--days <days>", "the briefings' days, such as mon-fri or sat,sun (default: every day)")
    .option("--no-schedule", "stop sending briefings")
    .option("--quiet <from-until>", "hold messages during these hours, such as 22:00-07:00")
    .option("--no-quiet", "have no quiet hours")
    .option("--time-zone <zone>", "of both, such as Europe/Berlin (default: as before, or this machine's)");
}

const listed = (typed: string) => typed.split(/[,\s]+/).filter(Boolean);

function hoursIn(range: string) {
  const [from, until, ...more] = range.split(/[-–]/);
  if (!until || more.length > 0) throw new Error("Give quiet hours as FROM-UNTIL, such as 22:00-07:00.");
  return { from, until };
}

/** The schedule and quiet hours as the API takes them. What an edit does not name stays, and is undefined here. */
export function timingFrom({ schedule, days, quiet, timeZone }: TimingOptions, before?: Timing) {
  const zoneOf = (own: { time_zone: string } | null | undefined) =>
    timeZone ??
    (own ?? before?.schedule ?? before?.quiet)?.time_zone ??
    Intl.DateTimeFormat().resolvedOptions().timeZone;
  const times = schedule ? listed(schedule) : undefined;
  const at = schedule === false ? undefined : ((times?.length === 1 ? times[0] : times) ?? before?.schedule?.at);
  const hours = quiet === false ? undefined : quiet ? hoursIn(quiet) : before?.quiet;
  if (days && !at) throw new Error("--days needs --schedule.");
  if (timeZone && !at && !hours) throw new Error("--time-zone needs --schedule or --quiet.");
  const briefings = at && {
    at,
    days: days ?? before?.schedule?.days,
    time_zone: zoneOf(before?.schedule),
  };
  const quietHours = hours && { ...hours, time_zone: zoneOf(before?.quiet) };
  return {
    schedule: schedule === false ? null : schedule || days || timeZone ? briefings : undefined,
    quiet: quiet === false ? null : quiet || timeZone ? (quietHours ?? undefined) : undefined,
  };
}

/** A channel's schedule and quiet hours, for people. */
export function describeTiming({ schedule, quiet }: Timing) {
  const days = schedule?.days.length === 7 ? "every day" : `on ${schedule?.days.join(", ")}`;
  return {
    schedule: schedule && `A briefing at ${[schedule.at].flat().join(", ")} ${days} (${schedule.time_zone})`,
    quiet: quiet && `Quiet from ${quiet.from} until ${quiet.until} (${quiet.time_zone})`,
  };
}
