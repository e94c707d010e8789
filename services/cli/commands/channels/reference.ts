import type { Channel } from "../../../../db/channels/channels.ts";
import type { ApiClient, Wire } from "../../api-client.ts";

/** A channel by its name or id. */
export async function channelNamed(api: ApiClient, reference: string): Promise<Wire<Channel>> {
  const channels = await api.list<Wire<Channel>>("/channels");
  const channel = channels.find(({ id, name }) => name === reference || String(id) === reference);
  if (!channel) throw new Error(`There is no channel "${reference}". \`freshet channels list\` shows them.`);
  return channel;
}

/** For a list's optional `--channel`. */
export async function channelFilter(api: ApiClient, reference: string | undefined): Promise<number | undefined> {
  return reference === undefined ? undefined : (await channelNamed(api, reference)).id;
}
