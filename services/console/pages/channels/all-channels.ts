import { api } from "../../api/client.ts";

/** For a menu or a row of ticks. The limit is the default quota of channels. */
export const useAllChannels = () => api.useQuery("get", "/api/v1/channels", { params: { query: { limit: 1000 } } });
