import { useState } from "react";
import { byId, client, dataOf } from "../../api/client.ts";
import type { Channel, ChannelType, NewChannelInput } from "../../api/types.ts";
import { Check, type Entries, Form, Input, Select } from "../../ui/form.tsx";
import { Secret } from "../../ui/secret.tsx";
import { Loaded } from "../../ui/states.tsx";
import { announce } from "../../ui/toast.tsx";
import { useChannelTypes } from "./channel-types.tsx";
import { TemplateField } from "./template-field.tsx";
import { TimingFields, timingOf } from "./timing-fields.tsx";

interface Props {
  channel?: Channel;
  onDone(): void;
}

/** Adds a channel, or edits the one given. */
export function ChannelForm(props: Props) {
  return <Loaded answer={useChannelTypes()}>{({ data }) => <FormOfTypes {...props} types={data} />}</Loaded>;
}

function FormOfTypes({ channel, onDone, types }: Props & { types: ChannelType[] }) {
  const [type, setType] = useState(channel?.type ?? "webhook");
  const [secret, setSecret] = useState<string>();
  const { fields = [], markup } = types.find((known) => known.type === type) ?? {};

  async function save(entries: Entries) {
    const { text, exact, number, checked } = entries;
    const body = {
      ...Object.fromEntries(fields.map(({ name, is_number }) => [name, is_number ? number(name) : text(name)])),
      name: text("name"),
      ...timingOf(entries),
      template: text("template") ? exact("template") : null,
      notices: checked("notices"),
      test: checked("test"),
    };
    const saved = await dataOf(
      channel
        ? client.PATCH("/api/v1/channels/{id}", { ...byId(channel.id), body })
        : client.POST("/api/v1/channels", { body: { ...body, type } as NewChannelInput }),
    );
    if (saved.secret) return setSecret(saved.secret);
    announce("The channel is saved.");
    onDone();
  }

  if (secret) return <Secret label="The key that signs its requests" value={secret} onDone={onDone} />;
  return (
    <Form label="Save channel" submit={save}>
      <div className="pair">
        {!channel && (
          <Select label="Type" value={type} onChange={({ target }) => setType(target.value as Channel["type"])}>
            {types.map(({ type: value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        )}
        <Input label="Name" name="name" defaultValue={channel?.name} placeholder="Optional" />
      </div>
      {fields.map(({ name, label, help, required, is_number }) => (
        <Input
          key={type + name}
          name={name}
          label={label}
          hint={help}
          type={is_number ? "number" : "text"}
          required={required && !channel}
          placeholder={channel ? "Unchanged" : required ? undefined : "Optional"}
        />
      ))}
      <TimingFields channel={channel} />
      <TemplateField type={type} markup={markup} channel={channel} />
      <div>
        <Check label="Also send notices about sources" name="notices" defaultChecked={channel?.notices ?? true} />
        <Check label="Send a test message first, and save only if it arrives" name="test" defaultChecked={!channel} />
      </div>
    </Form>
  );
}
