import { expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";

test("every operation has an id of its own", async () => {
  const pipeline = await startPipeline({ services: ["api"] });
  const { body } = await pipeline.api("GET", "/openapi.json").finally(pipeline.stop);
  const ids = Object.values<any>(body.paths).flatMap((methods) =>
    Object.values<any>(methods).map((each) => each.operationId),
  );
  expect(ids.filter((id, place) => !/^[a-z]+[A-Z]\w+$/.test(id) || ids.indexOf(id) !== place)).toEqual([]);
  expect(ids).toEqual(
    expect.arrayContaining(["getSources", "postItemsByIdErase", "getDeadLettersById", "postRestV1Items"]),
  );
});
