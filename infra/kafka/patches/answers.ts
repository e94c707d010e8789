// kafkajs fails a whole Metadata answer for one partition that has no leader, in any team's topic, and it replaces the
// broker's reason for a refusal, such as which config its policy forbids, with a stock sentence.
import { createRequire } from "node:module";
import { rootCause } from "../errors.ts";

interface Answer {
  topicMetadata?: { partitionMetadata: { partitionErrorCode: number }[] }[];
  topicErrors?: Outcome[];
  resources?: Outcome[];
}

interface Outcome {
  errorCode: number;
  errorMessage?: string | null;
}

interface Exchange {
  response: { parse(answer: Answer): unknown };
}

async function parseAnswer({ response }: Exchange, answer: Answer): Promise<unknown> {
  // Such a partition's leader is -1, which fails only the requests that need it.
  for (const topic of answer.topicMetadata ?? []) {
    for (const partition of topic.partitionMetadata) partition.partitionErrorCode = 0;
  }
  try {
    return await response.parse(answer);
  } catch (error) {
    const words = (answer.topicErrors ?? answer.resources)?.find(({ errorCode }) => errorCode !== 0)?.errorMessage;
    if (words) Object.assign(rootCause(error) as Error, { message: words });
    throw error;
  }
}

const { prototype } = createRequire(import.meta.url)("kafkajs/src/network/connection");
const send: (exchange: Exchange) => Promise<unknown> = prototype.send;

prototype.send = function (exchange: Exchange) {
  const response = { ...exchange.response, parse: (answer: Answer) => parseAnswer(exchange, answer) };
  return send.call(this, { ...exchange, response });
};
