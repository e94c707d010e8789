import { expect, test } from "vitest";
import { sortKafkaError } from "../../../../infra/kafka/errors.ts";
import { ask, kafkajsSource, mockBroker } from "./mock-broker.ts";

/** What a connection makes of an answer that has been decoded to this. */
async function outcomeOf(api, decoded) {
  const { connection, accept } = await mockBroker();
  const socket = await accept(connection);
  const { parse } = kafkajsSource(`protocol/requests/${api}/v0/response`);
  const asking = {
    send: ({ request }) =>
      connection.send({ request, response: { decode: () => decoded, parse } }).catch(sortKafkaError),
  };
  const { outcome, answer } = await ask(asking, socket);
  socket.write(answer);
  return outcome;
}

test("another team's offline partition does not fail the metadata", async () => {
  const partitionMetadata = [{ partitionErrorCode: 5, partitionId: 0, leader: -1 }];
  expect(await outcomeOf("metadata", { topicMetadata: [{ topicErrorCode: 0, partitionMetadata }] })).toMatchObject({
    topicMetadata: [{ partitionMetadata: [{ leader: -1 }] }],
  });
});

test.each([
  [44, "Misconfigured", "POLICY_VIOLATION"],
  [37, "Misconfigured", "FRESHET_PARTITIONS"],
  [35, "Misconfigured", "UNSUPPORTED_VERSION"],
  [7, "Unavailable", "unavailable"],
])("error %i keeps the broker's words, and is %s", async (errorCode, name, text) => {
  const topicErrors = [{ errorCode: 0 }, { errorCode, errorMessage: "Not on this plan" }];
  const error: any = await outcomeOf("createTopics", { topicErrors });
  expect(error.name).toBe(name);
  expect(error.message).toContain("Not on this plan");
  expect(error.message).toContain(text);
});
