import { storeItems } from "../../db/items/store.ts";
import { allOf } from "../../infra/runtime/service.ts";
import type { StartService } from "../runtime/context.ts";
import { deadLetter } from "../runtime/dead-letters.ts";
import { startStage } from "../runtime/stage.ts";
import { startRecovering } from "../runtime/topics/losses.ts";
import { admit } from "./admit.ts";
import { startFiler } from "./filer.ts";
import { startHousekeeping } from "./housekeeping.ts";
import { startIndexUpkeep } from "./index-upkeep.ts";
import { watchOwnWrites } from "./own-writes.ts";
import { createRecentChanges } from "./recent-changes.ts";
import { startRelay } from "./relay.ts";
import { startRetention } from "./retention.ts";

export const start: StartService = (context) => {
  const { db, bus, nudges } = context;
  const recent = createRecentChanges();
  const ownWrites = watchOwnWrites(nudges, recent);
  const stage = startStage(context, {
    stage: "sink",
    async handle(records) {
      const { admitted, rejected } = await admit(db, bus.codec, await ownWrites.withoutStored(records));
      const changes = await db.transaction((tx) => storeItems(tx, admitted));
      recent.add(changes);
      if (changes.some(({ hasNewPage }) => hasNewPage)) nudges.emit("pages");
      nudges.emit("relay");
      nudges.emit("changes-stored");
      await deadLetter(context, "sink", rejected);
    },
  });
  return allOf(
    stage,
    ownWrites,
    startFiler(context),
    startRelay(context, recent),
    startIndexUpkeep(context),
    startHousekeeping(context),
    startRetention(context),
    startRecovering(context),
  );
};
