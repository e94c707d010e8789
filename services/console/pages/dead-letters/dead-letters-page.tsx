import { CircleCheck, SearchX } from "lucide-react";
import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { DeadLetter } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { OperationsPage } from "../../shell/operations-page.tsx";
import { useFilters } from "../../ui/address.ts";
import { Choice } from "../../ui/filters.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { useAllChannels } from "../channels/all-channels.ts";
import { SourceFilter } from "../sources/source-filters.tsx";
import { SourceName } from "../sources/source-name.tsx";
import { LetterActions } from "./letter-actions.tsx";

const STAGE_NAMES: Record<DeadLetter["stage"], string> = {
  fetcher: "Fetcher",
  normalizer: "Normalizer",
  sink: "Sink",
  extractor: "Extractor",
  filer: "Filer",
  grouper: "Grouper",
  matcher: "Matcher",
  notifier: "Notifier",
};
const STAGES = Object.keys(STAGE_NAMES) as DeadLetter["stage"][];

function originOf({ channel_name, source_id, source_title, key }: DeadLetter) {
  if (channel_name) return `To ${channel_name}`;
  return source_id ? (source_title ?? <SourceName id={source_id} />) : key && `A record with the key ${key}`;
}

const COLUMNS: Column<DeadLetter>[] = [
  {
    name: "Error",
    as: "main",
    cell: (letter) => (
      <Named note={originOf(letter)}>
        <Link href={`/operations/dead-letters/${letter.id}`}>{letter.error}</Link>
      </Named>
    ),
  },
  { name: "Stage", cell: ({ stage }) => STAGE_NAMES[stage] },
  { name: "Count", as: "number", minor: true, cell: ({ count }) => count },
  { name: "Attempts", as: "number", minor: true, cell: ({ attempts }) => attempts },
  { name: "Failed", minor: true, cell: ({ failed_at }) => <Time at={failed_at} /> },
  {
    name: "Actions",
    as: "actions",
    minor: true,
    cell: ({ id }) => <LetterActions of={{ id }} />,
  },
];

function ChannelFilter() {
  const filters = useFilters();
  const channels = useAllChannels().data?.data ?? [];
  const options = { "": "Any channel", ...Object.fromEntries(channels.map(({ id, name }) => [id, name])) };
  const value = filters.text("channel");
  return <Choice label="Channel" options={options} value={value} onChange={(channel) => filters.set({ channel })} />;
}

export function DeadLettersPage() {
  const filters = useFilters();
  const stage = filters.choice("stage", STAGES);
  const filter = { stage, source_id: filters.id("source"), channel_id: filters.id("channel") };
  const answer = api.useInfiniteQuery("get", "/api/v1/dead-letters", { params: { query: filter } }, livePages());
  const { total = 0, data: [newest] = [] } = answer.data?.pages[0] ?? {};
  // The last filter's rows stand in while the next ones load, and their total is not this filter's.
  const all = newest && total > 1 && !answer.isPlaceholderData && { filter, total, newestId: newest.id };
  const isFiltered = Object.values(filter).some(Boolean);
  const empty = isFiltered ? (
    <Empty icon={SearchX} title="No dead letters match" />
  ) : (
    <Empty icon={CircleCheck} title="No dead letters">
      A record that a stage cannot handle, or a message that cannot be delivered, is set aside here.
    </Empty>
  );
  const stages = { "": "Any stage", ...STAGE_NAMES };
  return (
    <OperationsPage actions={all && <LetterActions of={all} />}>
      {(total > 0 || isFiltered) && (
        <search className="row">
          <div className="filters">
            <Choice label="Stage" options={stages} value={stage} onChange={(stage) => filters.set({ stage })} />
            <SourceFilter />
            <ChannelFilter />
          </div>
        </search>
      )}
      <Card title={total > 0 ? counted(total, "dead letter") : undefined} flush>
        <Paged answer={answer} empty={empty}>
          {(letters) => <Table rows={letters} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </OperationsPage>
  );
}
