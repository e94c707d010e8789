import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { restoreBackup } from "../../../../services/cli/commands/rebuild/prepare.ts";
import { createSandbox } from "../../../support/sandbox.ts";

test("a password in the address's query reaches pg_restore by its environment, and not as an argument", async () => {
  const sandbox = await createSandbox({ migrated: false });
  const folder = mkdtempSync(join(tmpdir(), "freshet-backup-"));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
    await sandbox.remove();
  });
  const program = join(folder, "pg_restore");
  writeFileSync(program, '#!/bin/sh\nprintf "%s\\n" "$PGPASSWORD" "$@" > "$0.seen"', { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  const url = new URL(sandbox.env.DATABASE_URL);
  const password = url.password || "hunter2";
  url.password = "";

  await restoreBackup(program, `${url}?password=${password}&application_name=a%20b`, false);

  const [given, ...words] = readFileSync(`${program}.seen`, "utf8").split("\n");
  expect(given).toBe(decodeURIComponent(password));
  expect(words).toContain(`--dbname=${url}?application_name=a%20b`);
});
