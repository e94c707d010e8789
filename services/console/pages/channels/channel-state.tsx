import { byId, client, dataOf } from "../../api/client.ts";
import type { Channel } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";

export function ChannelState({ channel: { status, failing_since, is_behind } }: { channel: Channel }) {
  return <State of={status === "active" && failing_since ? "failing" : is_behind ? "behind" : status} />;
}

export function SendTest({ id }: { id: number }) {
  async function send() {
    const { result, error } = await dataOf(client.POST("/api/v1/channels/{id}/test", byId(id)));
    if (result !== "sent") throw new Error(`The test message did not get through: ${error ?? result}`);
  }
  return <Action label="Send a test" run={send} done="The test message was sent." />;
}
