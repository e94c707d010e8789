import { useState } from "react";
import { byId, client, dataOf } from "../../api/client.ts";
import type { Channel, NewChannelInput } from "../../api/types.ts";
import { Check, type Entries, Form, Input, Select } from "../../ui/form.tsx";
import { Secret } from "../../ui/secret.tsx";
import { announce } from "../../ui/toast.tsx";
import { CHANNEL_TYPES } from "./channel-types.ts";

/** Adds a channel, or edits the one given. */
export function ChannelForm({ channel, onDone }: { channel?: Channel; onDone(): void }) {
  const [type, setType] = useState(channel?.type ?? "webhook");
  const [secret, setSecret] = useState<string>();
  const { settings, hasDigest } = CHANNEL_TYPES[type];

  async function save({ text, number, checked }: Entries) {
    const body = {
      ...Object.fromEntries(settings.map(({ name }) => [name, text(name)])),
      name: text("name"),
      digest_minutes: hasDigest ? (number("digest") ?? null) : undefined,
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
            {Object.entries(CHANNEL_TYPES).map(([value, { label }]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        )}
        <Input label="Name" name="name" defaultValue={channel?.name} placeholder="Optional" />
      </div>
      {settings.map(({ required, ...setting }) => (
        <Input
          key={type + setting.name}
          {...setting}
          required={required && !channel}
          placeholder={channel ? "Unchanged" : required ? undefined : "Optional"}
        />
      ))}
      {hasDigest && (
        <Input
          label="Minutes between digests"
          name="digest"
          type="number"
          min={1}
          defaultValue={channel?.digest_minutes ?? ""}
          placeholder="Send each alert at once"
        />
      )}
      <div>
        <Check label="Also send notices about sources" name="notices" defaultChecked={channel?.notices ?? true} />
        <Check label="Send a test message first, and save only if it arrives" name="test" defaultChecked={!channel} />
      </div>
    </Form>
  );
}
