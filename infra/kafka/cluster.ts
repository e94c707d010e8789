import kafkajs, { type Broker, type Cluster } from "kafkajs";
import type { Client } from "./client.ts";

interface GroupFinder {
  findGroupCoordinator(request: { groupId: string; coordinatorType: number }): Promise<unknown>;
}

/** How long after partitions are added, or a leader changes, a request can still go by the old metadata. */
export const METADATA_AGE_MS = 1000;

/** kafkajs reads only through groups, but it hands its cluster connection to a partition assigner. */
export function openCluster({ kafka }: Client): Cluster {
  let opened: Cluster | undefined;
  kafka.consumer({
    groupId: "never-joined",
    metadataMaxAge: METADATA_AGE_MS,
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

export const brokerIds = (cluster: Cluster) => cluster.getNodeIds().map(String);

/** kafkajs reports every refusal as a coordinator that it cannot find, so the question is put again to hear why. */
export function coordinatorOf(cluster: Cluster, groupId: string): Promise<Broker> {
  return cluster.findGroupCoordinator({ groupId }).catch(async (error) => {
    if (error.name !== "KafkaJSGroupCoordinatorNotFound") throw error;
    const broker = await cluster.findBroker({ nodeId: brokerIds(cluster)[0] ?? "" });
    await (broker as Broker & GroupFinder).findGroupCoordinator({ groupId, coordinatorType: 0 });
    throw error;
  });
}
