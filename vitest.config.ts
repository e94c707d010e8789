import { defineConfig } from "vitest/config";

const SLOW = "test/**/*.slow.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === "slow"
      ? { include: [SLOW], maxWorkers: 2 }
      : { include: ["test/**/*.test.ts"], exclude: [SLOW], maxWorkers: 6 }),
    // Loading freshet takes longer than most files' tests, so a worker does it once and keeps the modules.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    globalSetup: ["test/support/global-setup.ts"],
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 50 } },
  },
}));
