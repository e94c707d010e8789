// IncrementalAlterConfigs, which kafkajs lacks. Its AlterConfigs resets every config that it is not given.
import { createRequire } from "node:module";
import kafkajs, { type Broker } from "kafkajs";

const require = createRequire(import.meta.url);
const Encoder = require("kafkajs/src/protocol/encoder");
// The answers to both requests have the same form.
const response = require("kafkajs/src/protocol/requests/alterConfigs/v0/response");

const SET = 0;

export async function setTopicConfig(broker: Broker, topic: string, name: string, value: string): Promise<void> {
  const config = new Encoder().writeString(name).writeInt8(SET).writeString(value);
  const resource = new Encoder().writeInt8(kafkajs.ConfigResourceTypes.TOPIC).writeString(topic).writeArray([config]);
  // The last field says that this is no dry run.
  const encode = async () => new Encoder().writeArray([resource]).writeBoolean(false);
  const request = { apiKey: 44, apiVersion: 0, apiName: "IncrementalAlterConfigs", encode };
  const { connectionPool } = broker as unknown as { connectionPool: { send(exchange: object): Promise<unknown> } };
  await connectionPool.send({ request, response });
}
