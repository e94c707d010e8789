import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import { client, dataOf } from "../../api/client.ts";
import type { SourceSelectionInput } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { LIST_HINT, splitList } from "../../format/text.ts";
import { Action, DialogAction } from "../../ui/action.tsx";
import { type Entries, Form, Input, Options, Select } from "../../ui/form.tsx";
import { KIND_NAMES, KINDS } from "../items/kinds.ts";

export interface Chosen {
  where: SourceSelectionInput;
  count: number;
}

function changesOf({ text, number }: Entries) {
  const kind = text("kind") === "auto" ? null : KINDS.find((kind) => kind === text("kind"));
  const interval = number("set.interval_seconds");
  return {
    add_tags: splitList(text("add_tags") ?? ""),
    remove_tags: splitList(text("remove_tags") ?? ""),
    set: {
      kind,
      interval_seconds: interval === 0 ? null : interval,
      retention_days: number("set.retention_days"),
      full_text: text("full_text") === undefined ? undefined : text("full_text") === "on",
    },
  };
}

const reportOf =
  (verb: string) =>
  ({ count }: { count: number }) =>
    `${verb} ${counted(count, "source")}.`;

function EditMany({ chosen: { where, count }, onSaved }: { chosen: Chosen; onSaved(): void }) {
  const save = (entries: Entries) =>
    dataOf(client.POST("/api/v1/sources/edit", { body: { where, ...changesOf(entries) } }));
  return (
    <Form label={`Change ${counted(count, "source")}`} submit={save} done={reportOf("Changed")} onDone={onSaved}>
      <div className="pair">
        <Input label="Add tags" name="add_tags" hint={LIST_HINT} />
        <Input label="Take tags away" name="remove_tags" />
      </div>
      <div className="pair">
        <Select label="Kind of their items" name="kind">
          <Options of={{ "": "Leave as it is", auto: "As the feed says", ...KIND_NAMES }} />
        </Select>
        <Input
          label="Seconds between polls"
          name="set.interval_seconds"
          type="number"
          min={0}
          placeholder="Leave as it is"
          hint="0 adapts it to each source."
        />
      </div>
      <div className="pair">
        <Select label="Full text" name="full_text">
          <Options of={{ "": "Leave as it is", on: "Read each new item's page", off: "Use only the feed's text" }} />
        </Select>
        <Input
          label="Days to keep items"
          name="set.retention_days"
          type="number"
          min={0}
          placeholder="Leave as it is"
          hint="0 keeps them for ever."
        />
      </div>
    </Form>
  );
}

export function BulkActions({ chosen, onDone }: { chosen: Chosen; onDone(): void }) {
  const { where } = chosen;
  const sources = counted(chosen.count, "source");
  const switchTo = (state: "active" | "paused") => () =>
    dataOf(client.POST("/api/v1/sources/edit", { body: { where, set: { state } } }));
  return (
    <>
      <DialogAction label="Edit" icon={Pencil}>
        {() => <EditMany chosen={chosen} onSaved={onDone} />}
      </DialogAction>
      <Action label="Pause" icon={Pause} run={switchTo("paused")} done={reportOf("Paused")} onDone={onDone} />
      <Action label="Resume" icon={Play} run={switchTo("active")} done={reportOf("Resumed")} onDone={onDone} />
      <Action
        label="Remove"
        icon={Trash2}
        look="danger"
        subject={sources}
        confirm="They are no longer polled, and their secrets are deleted. Their items leave Items and search, and come back if you add the sources again."
        run={() => dataOf(client.POST("/api/v1/sources/remove", { body: { where } }))}
        done={reportOf("Removed")}
        onDone={onDone}
      />
    </>
  );
}
