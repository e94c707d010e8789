import { Rss } from "lucide-react";
import { useCaller } from "../../api/caller.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { AddSource } from "../sources/add-source.tsx";

export function Welcome() {
  const { mayWrite } = useCaller();
  return (
    <div className="welcome stack">
      <Page title="Follow your first source" about="Its items appear within seconds. Rules then turn them into alerts.">
        <Card>
          {mayWrite ? (
            <AddSource />
          ) : (
            <Empty icon={Rss} title="No sources yet">
              This key is read-only. Sign in with one that may write to add some.
            </Empty>
          )}
        </Card>
      </Page>
    </div>
  );
}
