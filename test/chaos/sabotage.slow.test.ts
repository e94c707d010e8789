import { afterAll, describe, expect, test } from "vitest";
import { temporaryFolders } from "../support/temporary-folder.ts";
import { BUGS } from "./bugs.ts";
import { caughtOf, falseAlarms } from "./sabotage.ts";
import { createTeardown } from "./teardown.ts";

// The sites use several loopback addresses, which only Linux has by default.
describe.runIf(process.platform === "linux").concurrent("planted bugs", () => {
  const newFolder = temporaryFolders();
  const teardown = createTeardown();
  afterAll(teardown.run);
  const newRun = () => ({ seed: "1", folder: newFolder(), defer: teardown.defer });

  test("no check fails with none", async () => {
    expect(await falseAlarms(BUGS, newRun())).toEqual([]);
  });

  test.each(BUGS)("check $check fails when $name", async (bug) => {
    expect(await caughtOf(bug, newRun())).not.toEqual([]);
  });
});
