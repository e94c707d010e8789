import { Plus, Send } from "lucide-react";
import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { Channel } from "../../api/types.ts";
import { count } from "../../format/numbers.ts";
import { DialogAction } from "../../ui/action.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { ChannelForm } from "./channel-form.tsx";
import { ChannelState, SendTest } from "./channel-state.tsx";
import { TypeLabel, useChannelTypes } from "./channel-types.tsx";

const COLUMNS: Column<Channel>[] = [
  {
    name: "Channel",
    as: "main",
    cell: ({ id, name, destination, last_error }) => (
      <Named note={destination} fault={last_error}>
        <Link href={`/channels/${id}`}>{name}</Link>
      </Named>
    ),
  },
  { name: "Type", minor: true, cell: ({ type }) => <TypeLabel type={type} /> },
  { name: "Waiting", as: "number", minor: true, cell: ({ queued }) => count(queued) },
  { name: "Last sent", minor: true, cell: ({ last_sent_at }) => <Time at={last_sent_at} otherwise="Never" /> },
  { name: "State", cell: (channel) => <ChannelState channel={channel} /> },
  {
    name: "Actions",
    as: "actions",
    cell: ({ id }) => <SendTest id={id} />,
  },
];

export function ChannelsPage() {
  // Loaded ahead, so that the dialog opens with a field to focus.
  useChannelTypes();
  const answer = api.useInfiniteQuery("get", "/api/v1/channels", {}, livePages());
  const add = (
    <DialogAction label="Add a channel" icon={Plus} look="primary">
      {(close) => <ChannelForm onDone={close} />}
    </DialogAction>
  );
  const empty = (
    <Empty icon={Send} title="No channels yet">
      A channel is where alerts go: a webhook, Slack, Discord, Telegram, email or ntfy.
    </Empty>
  );
  return (
    <Page title="Channels" actions={add}>
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(channels) => <Table rows={channels} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
