import { type Command, Option } from "commander";
import type { Trend } from "../../../api/routes/trends/shapes.ts";
import { STEPS } from "../../../domain/trends/periods.ts";
import { ApiError, connectApi, type Wire } from "../../api-client.ts";
import { moment } from "../../moment.ts";
import { type CommonOptions, unusedOption, wholeNumber, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { pointingAt, printWarnings } from "../search/results.ts";
import { type ScopeOptions, withScope } from "../search/scope.ts";
import { printTrend } from "./chart.ts";
import { showRising } from "./rising.ts";

interface TrendOptions extends CommonOptions, ScopeOptions {
  by: string;
  timeZone?: string;
  since?: string;
  until?: string;
  wordForms?: boolean;
  exact?: boolean;
  sources: number;
}

/** A date with no time stays a date, so that it begins at midnight in the time zone. */
function dateOrMoment(text: string): string {
  const time = moment(text).toISOString();
  return time.endsWith("T00:00:00.000Z") && !text.includes(":") ? time.slice(0, 10) : time;
}

export function define(command: Command): void {
  withScope(withCommonOptions(command))
    .argument("[query...]", `each is counted by itself, as in: 'flood*' '"storm surge"'; without one, what is rising`)
    .addOption(new Option("--by <period>", "count by this").choices(STEPS).default("day"))
    .option(
      "--since <time>",
      "from this time or age, such as 2026-08-08 or 12w (default: 30 days or 26 weeks)",
      dateOrMoment,
    )
    .option("--until <time>", "up to, but not including, this time or age", dateOrMoment)
    .option("--time-zone <zone>", "in which days begin, such as Europe/Berlin (default: this machine's)")
    .option("--word-forms", "match plurals and inflections too")
    .option("--exact", "take up to 25 seconds rather than estimate")
    .option("--sources <count>", "how many sources to list", wholeNumber, 10)
    .action(async (q: string[], options: TrendOptions) => {
      if (q.length === 0) {
        const unused = unusedOption(command, ["source", "tag"]);
        return unused ? command.error(`error: ${unused} needs a query`) : showRising(options);
      }
      const { by, since, until, source: source_id, tag, kind, exact, sources, wordForms: word_forms } = options;
      const time_zone = options.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
      const trend = await connectApi(options)
        .get<Wire<Trend>>("/trends", {
          q,
          by,
          time_zone,
          since,
          until,
          source_id,
          tag,
          kind,
          word_forms,
          exact,
          sources,
        })
        .catch((error) => pointingAt(error instanceof ApiError ? String(error.problem.query ?? "") : "")(error));
      printWarnings(trend.warnings ?? []);
      if (options.json) printJson(trend);
      else printTrend(trend, Boolean(exact));
    });
}
