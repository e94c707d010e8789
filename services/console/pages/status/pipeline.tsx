import type { StageStatus, Status } from "../../api/types.ts";
import { compact, count } from "../../format/numbers.ts";
import { sentence } from "../../format/text.ts";
import { duration } from "../../format/time.ts";
import { Badge } from "../../ui/badge.tsx";
import { Card } from "../../ui/page.tsx";
import { type Answer, Callout, Loaded } from "../../ui/states.tsx";

// Younger work is merely under way.
const NOTABLE_LAG_SECONDS = 60;

function Stage({ stage }: { stage: StageStatus }) {
  const { name, unit, copies, per_minute, lag_records, lag_seconds, errors_last_hour: errors } = stage;
  const isBehind = (lag_seconds ?? 0) >= NOTABLE_LAG_SECONDS;
  const [tone, condition] =
    copies === 0
      ? ["bad", "Stopped"]
      : lag_records === null
        ? ["plain", "Unknown"]
        : isBehind
          ? ["warn", "Behind"]
          : ["good", "Running"];
  return (
    <li className={per_minute ? "flowing" : undefined}>
      <h3>
        {sentence(name)}
        <span className={`dot ${tone}`} role="img" aria-label={condition} title={condition} />
      </h3>
      <p>
        <strong>{per_minute === null ? "–" : compact(per_minute)}</strong> <small>{unit}/min</small>
      </p>
      <dl>
        <dt>Lag</dt>
        <dd className={isBehind ? "fault" : undefined}>
          {lag_records === null ? "–" : compact(lag_records)}
          {lag_records && lag_seconds && lag_seconds >= 1 ? ` · ${duration(lag_seconds)}` : null}
        </dd>
        <dt>Errors, 1 h</dt>
        <dd className={errors > 0 ? "fault" : undefined}>{count(errors)}</dd>
      </dl>
    </li>
  );
}

function Verdict({ status }: { status: Status }) {
  return status.healthy ? <Badge tone="good">Flowing</Badge> : <Badge tone="bad">In trouble</Badge>;
}

/** Dead letters are no news here: they are listed under what needs attention. */
export function Pipeline({ answer }: { answer: Answer<Status> }) {
  return (
    <Card title="Pipeline" aside={answer.data && !answer.error && <Verdict status={answer.data} />}>
      <Loaded answer={answer}>
        {({ stages, findings }) => (
          <>
            <ol className="pipeline">
              {stages.map((stage) => (
                <Stage key={stage.name} stage={stage} />
              ))}
            </ol>
            {findings
              .filter(({ code }) => code !== "dead_letters")
              .map(({ severity, message }) => (
                <Callout key={message} tone={severity === "error" ? "bad" : "warn"}>
                  {message}
                </Callout>
              ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}
