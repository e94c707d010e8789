import { api, byId } from "../../api/client.ts";
import { sourceName } from "../../format/text.ts";

export function SourceName({ id }: { id: number }) {
  const { data } = api.useQuery("get", "/api/v1/sources/{id}", byId(id));
  return data ? sourceName(data) : `Source ${id}`;
}
