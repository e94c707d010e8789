import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client.ts";
import type { Channel } from "../../api/types.ts";
import { TextArea } from "../../ui/form.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Callout } from "../../ui/states.tsx";

interface Props {
  type: Channel["type"];
  markup: string | undefined;
  channel: Channel | undefined;
}

function Preview({ type, channel, template }: Omit<Props, "markup"> & { template: string }) {
  const body = { type, channel_id: channel?.id, template, limit: 2 };
  const { data, error } = api.useQuery(
    "post",
    "/api/v1/channels/preview",
    { body },
    { placeholderData: keepPreviousData },
  );
  if (error instanceof Error) return <Callout tone="warn">{error.message}</Callout>;
  return data?.messages.map(({ alert_id, subject, output, error }) => (
    <div key={`${alert_id} ${subject}`} className="field">
      <small>
        {data.is_sample ? "Sample" : "Preview"}: {subject}
      </small>
      {error ? (
        <Callout tone="warn">{error}</Callout>
      ) : (
        <pre>{output ?? "Nothing, so freshet's own layout is used."}</pre>
      )}
    </div>
  ));
}

export function TemplateField({ type, markup, channel }: Props) {
  const [template, setTemplate] = useState(channel?.template ?? "");
  const settled = useSettled(template);
  return (
    <details open={Boolean(channel?.template)}>
      <summary>Word its messages yourself</summary>
      <div className="stack">
        <TextArea
          label="Template"
          name="template"
          className="mono"
          rows={4}
          value={template}
          onChange={({ target }) => setTemplate(target.value)}
          hint={`Liquid that writes ${markup}. It can read title, url, text, item, source, rules and words, which are escaped for you.`}
        />
        {settled.trim() && <Preview type={type} channel={channel} template={settled} />}
      </div>
    </details>
  );
}
