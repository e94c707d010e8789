import { Link } from "wouter";
import { api, byId, LIVE } from "../../api/client.ts";
import type { TraceStep } from "../../api/types.ts";
import { sentence } from "../../format/text.ts";
import { duration, exactTime } from "../../format/time.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";

const TONES: Partial<Record<TraceStep["step"], Tone>> = {
  sent: "good",
  waiting: "info",
  held: "warn",
  attempted: "warn",
  failed: "bad",
};

const elapsedLabel = (ms: number) => `+${ms < 10_000 ? `${ms} ms` : duration(ms / 1000)}`;

function Step({ step: { step, at, elapsed_ms, detail, alert_id } }: { step: TraceStep }) {
  return (
    <li>
      <Badge tone={TONES[step] ?? "plain"}>{sentence(step)}</Badge>
      <span>{step === "matched" ? <Link href={`/alerts/${alert_id}`}>{detail}</Link> : detail}</span>
      {at && (
        <time className="muted" dateTime={at} title={exactTime(at)}>
          {elapsedLabel(elapsed_ms ?? 0)}
        </time>
      )}
    </li>
  );
}

function RevisionTrace({ steps, isOpen }: { steps: TraceStep[]; isOpen: boolean }) {
  const [first] = steps;
  return (
    <details open={isOpen}>
      <summary>
        Revision {first?.revision}, from {first?.at && exactTime(first.at)}
      </summary>
      <ol className="trace">
        {steps.map((step) => (
          <Step key={`${step.step} ${step.delivery_id} ${step.detail}`} step={step} />
        ))}
      </ol>
    </details>
  );
}

export function TraceCard({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/items/{id}/trace", byId(id), LIVE);
  return (
    <Card title="Trace">
      <Loaded answer={answer}>
        {({ steps }) =>
          [...new Set(steps.map(({ revision }) => revision))]
            .reverse()
            .map((revision, place) => (
              <RevisionTrace
                key={revision}
                steps={steps.filter((step) => step.revision === revision)}
                isOpen={place === 0}
              />
            ))
        }
      </Loaded>
    </Card>
  );
}
