import { api } from "../../api/client.ts";
import type { Channel } from "../../api/types.ts";

export const useChannelTypes = () =>
  api.useQuery("get", "/api/v1/channel-types", {}, { staleTime: Number.POSITIVE_INFINITY });

export function TypeLabel({ type }: Pick<Channel, "type">) {
  return useChannelTypes().data?.data.find((known) => known.type === type)?.label ?? type;
}
