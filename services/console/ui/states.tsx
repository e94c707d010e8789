import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { statusOf } from "../api/client.ts";
import type { Tone } from "./badge.tsx";
import { FaultText } from "./fault.tsx";

export interface Answer<Data> {
  data: Data | undefined;
  error: unknown;
  refetch(): unknown;
}

export function Callout({ tone = "bad", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className={`callout ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <CircleAlert />
      {children}
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Failure({ answer: { error, refetch } }: { answer: Answer<unknown> }) {
  if (!(error instanceof Error)) return null;
  const mayPass = statusOf(error) === 0 || statusOf(error) >= 429;
  return (
    <Callout>
      <span className="grow">
        <FaultText error={error} message={error.message} />
      </span>
      {mayPass && (
        <button type="button" onClick={() => refetch()}>
          Try again
        </button>
      )}
    </Callout>
  );
}

/** What has been read stays in view under the error of a later request. */
export function Loaded<Data>({ answer, children }: { answer: Answer<Data>; children(data: Data): ReactNode }) {
  return (
    <>
      <Failure answer={answer} />
      {answer.data === undefined ? !answer.error && <Loading /> : children(answer.data)}
    </>
  );
}
