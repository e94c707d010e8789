import { expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";
import { apiTypes } from "./api-types.ts";

test("the console's types are those of the API (`npm run console:types` renews them)", async ({ onTestFinished }) => {
  const freshet = await startPipeline({ services: ["api"] });
  onTestFinished(freshet.stop);
  const { body: document } = await freshet.api("GET", "/openapi.json");
  await expect(await apiTypes(document)).toMatchFileSnapshot("../../../services/console/api/generated.ts");
});
