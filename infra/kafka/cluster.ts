import kafkajs, { type Cluster } from "kafkajs";
import type { Client } from "./client.ts";

/** kafkajs reads only through groups, but it hands its cluster connection to a partition assigner. */
export function openCluster({ kafka }: Client): Cluster {
  let opened: Cluster | undefined;
  kafka.consumer({
    groupId: "never-joined",
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (config) => {
        opened = config.cluster;
        return kafkajs.PartitionAssigners.roundRobin(config);
      },
    ],
  });
  if (!opened) throw new Error("kafkajs did not call the partition assigner");
  return opened;
}
