import { expect, test } from "vitest";
import { readSettings } from "../../../infra/runtime/settings/index.ts";

test("values are read as people type them, and an empty one is unset", () => {
  expect(
    readSettings({
      KAFKA_BROKERS: " a:9092, b:9092 ,",
      FRESHET_LOG_LEVEL: "WARN",
      DATABASE_URL: "",
      FRESHET_PARTITIONS: "8\r",
    }),
  ).toMatchObject({
    KAFKA_BROKERS: ["a:9092", "b:9092"],
    FRESHET_LOG_LEVEL: "warn",
    DATABASE_URL: undefined,
    FRESHET_PARTITIONS: 8,
    FRESHET_ALLOW_PRIVATE: [],
  });
});

test("each wrong variable is named, and no value is repeated", () => {
  const read = () =>
    readSettings({ BOOTSTRAP_API_KEY: "hunter2", FRESHET_PORT: "eighty", FRESHET_ALLOW_PRIVATE: "10.0.0.0/99" });
  expect(read).toThrow(/^BOOTSTRAP_API_KEY: .*\nFRESHET_ALLOW_PRIVATE: .*\nFRESHET_PORT: expected a whole number$/);
  expect(read).not.toThrow("hunter2");
});
