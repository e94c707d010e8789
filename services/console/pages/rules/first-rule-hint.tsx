import { Link } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { api } from "../../api/client.ts";
import { Callout } from "../../ui/states.tsx";

export function FirstRuleHint() {
  const { mayWrite } = useCaller();
  const { data } = api.useQuery("get", "/api/v1/rules", { params: { query: { limit: 1 } } }, { enabled: mayWrite });
  if (data?.data.length !== 0) return null;
  return (
    <Callout tone="info">
      <p>
        To hear about new items, <Link href="/rules/new">make a rule</Link> and{" "}
        <Link href="/channels">add a channel</Link>.
      </p>
    </Callout>
  );
}
