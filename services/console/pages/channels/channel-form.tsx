import { useState } from "react";
import { byId, client, dataOf } from "../../api/client.ts";
import type { Channel, ChannelType, NewChannelInput, SavedChannel } from "../../api/types.ts";
import { useEdit } from "../../ui/edit.ts";
import { Check, type Entries, Form, Input, Select } from "../../ui/form.tsx";
import { reveal } from "../../ui/secret.tsx";
import { Loaded } from "../../ui/states.tsx";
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

type Field = ChannelType["fields"][number];

/** What is stored is secret, so a blank leaves it as it is, and removing it takes a tick. */
function DestinationField({ field, isEdit }: { field: Field; isEdit: boolean }) {
  const { name, label, help, required, is_number, removal } = field;
  return (
    <div>
      <Input
        name={name}
        label={label}
        hint={help}
        type={is_number ? "number" : "text"}
        required={required && !isEdit}
        placeholder={isEdit ? "Unchanged" : required ? undefined : "Optional"}
      />
      {isEdit && removal && <Check label={removal} name={`remove ${name}`} />}
    </div>
  );
}

function valuesOf(fields: Field[], entries: Entries) {
  const { text, exact, number, checked } = entries;
  const destination = fields.map(({ name, is_number }) => [
    name,
    (is_number ? number(name) : text(name)) ?? (checked(`remove ${name}`) ? null : undefined),
  ]);
  return {
    ...(Object.fromEntries(destination) as object),
    name: text("name"),
    ...timingOf(entries),
    template: text("template") ? exact("template") : null,
    notices: checked("notices"),
    test: checked("test"),
  };
}

function report({ secret }: SavedChannel) {
  if (secret) reveal("The key that signs its requests", secret);
  return "The channel is saved.";
}

function FormOfTypes({ channel: stored, onDone, types }: Props & { types: ChannelType[] }) {
  const { opened: channel, saveChanges } = useEdit(stored);
  const [type, setType] = useState(channel?.type ?? "webhook");
  const { fields = [], markup } = types.find((known) => known.type === type) ?? {};

  async function save(entries: Entries) {
    const values = valuesOf(fields, entries);
    return dataOf(
      channel
        ? saveChanges(values, (body) => client.PATCH("/api/v1/channels/{id}", { ...byId(channel.id), body }))
        : client.POST("/api/v1/channels", { body: { ...values, type } as NewChannelInput }),
    );
  }

  return (
    <Form label="Save channel" submit={save} done={report} onDone={onDone}>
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
      {fields.map((field) => (
        <DestinationField key={type + field.name} field={field} isEdit={channel !== undefined} />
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
