import type { Broker, Cluster, GroupMember, GroupMemberAssignment } from "kafkajs";
import { assign, protocolsFor, shareIn } from "./assignment.ts";
import type { Client } from "./client.ts";
import { coordinatorOf, openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";

/** The next offset to read, by partition. */
export type Offsets = Map<number, number>;

/** A place in a consumer group. It outlasts broken connections, so that they cause no rebalance. */
export interface Member {
  /** Gives this member's partitions with their committed offsets, if any. Undefined if the group is still changing. */
  join(): Promise<Map<number, number | undefined> | undefined>;
  /** False once the partitions must be given up, and the group joined again. */
  heartbeat(): Promise<boolean>;
  /** Does nothing if the partitions have gone to another member. */
  commit(offsets: Offsets): Promise<void>;
  leave(): Promise<void>;
}

interface Identity {
  groupId: string;
  memberId: string;
}

/** kafkajs has these requests, and leaves them out of its types. */
interface Coordinator extends Broker {
  joinGroup(
    request: Identity & { sessionTimeout: number; rebalanceTimeout: number; groupProtocols: unknown[] },
  ): Promise<{ generationId: number; leaderId: string; memberId: string; members: GroupMember[] }>;
  syncGroup(
    request: Identity & { generationId: number; groupAssignment: GroupMemberAssignment[] },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Identity & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: Identity): Promise<unknown>;
}

// How long the group waits for a member to finish the batches that it has in hand.
const REBALANCE_TIMEOUT_MS = 15_000;
const GROUP_CHANGED = ["REBALANCE_IN_PROGRESS", "ILLEGAL_GENERATION", "UNKNOWN_MEMBER_ID"];

export function createMember(client: Client, groupId: string, topic: string): Member {
  const connection = lazyConnection(() => openCluster(client));
  const coordinators = new WeakMap<Cluster, Coordinator>();
  let memberId = "";
  let generationId = -1;
  let hasLeft = false;
  /** Known only to the group's leader. */
  let partitionsAssigned: number | undefined;

  /** Undefined if the answer is that the group has changed. */
  const ask = <Answer>(request: (coordinator: Coordinator, cluster: Cluster) => Promise<Answer>) =>
    connection.use(async (cluster) => {
      await cluster.addTargetTopic(topic);
      const coordinator = coordinators.get(cluster) ?? ((await coordinatorOf(cluster, groupId)) as Coordinator);
      coordinators.set(cluster, coordinator);
      const askedAs = memberId;
      return request(coordinator, cluster).catch((error) => {
        if (!GROUP_CHANGED.includes(error.type)) throw error;
        if (error.type === "UNKNOWN_MEMBER_ID" && memberId === askedAs) memberId = "";
        return undefined;
      });
    });

  async function takeShare(coordinator: Coordinator, cluster: Cluster): Promise<number[]> {
    const joined = await coordinator.joinGroup({
      groupId,
      memberId,
      sessionTimeout: client.sessionTimeoutMs,
      rebalanceTimeout: REBALANCE_TIMEOUT_MS,
      groupProtocols: protocolsFor(topic),
    });
    ({ memberId, generationId } = joined);
    const isLeader = joined.leaderId === memberId;
    if (isLeader) await cluster.refreshMetadata();
    partitionsAssigned = isLeader ? cluster.findTopicPartitionMetadata(topic).length : undefined;
    const groupAssignment = partitionsAssigned === undefined ? [] : assign(topic, partitionsAssigned, joined.members);
    const { memberAssignment } = await coordinator.syncGroup({ groupId, memberId, generationId, groupAssignment });
    return shareIn(memberAssignment, topic);
  }

  return {
    join: () =>
      ask(async (coordinator, cluster) => {
        const partitions = (await takeShare(coordinator, cluster)).map((partition) => ({ partition, offset: "-1" }));
        if (partitions.length === 0) return new Map();
        const { responses } = await coordinator.offsetFetch({ groupId, topics: [{ topic, partitions }] });
        const committed = responses.flatMap((response) => response.partitions);
        return new Map(
          committed.map(({ partition, offset }) => [partition, offset === "-1" ? undefined : Number(offset)]),
        );
      }),
    async heartbeat() {
      const stands = await ask(async (coordinator, cluster) => {
        await coordinator.heartbeat({ groupId, memberId, groupGenerationId: generationId });
        if (partitionsAssigned === undefined || hasLeft) return true;
        // The next heartbeat sees the answer. To wait for it would let any frozen broker cost this member its session.
        connection.use((connected) => connected.refreshMetadata()).catch(() => undefined);
        // When the leader joins again, partitions that were added to the topic are shared out.
        return cluster.findTopicPartitionMetadata(topic).length === partitionsAssigned;
      });
      return stands ?? false;
    },
    async commit(offsets) {
      const partitions = [...offsets].map(([partition, offset]) => ({ partition, offset: String(offset) }));
      const commit = { groupId, memberId, groupGenerationId: generationId, topics: [{ topic, partitions }] };
      await ask((coordinator) => coordinator.offsetCommit(commit));
    },
    async leave() {
      hasLeft = true;
      // A broker answers a connection's requests in order, and a join may be waiting on this one.
      await connection.close();
      if (memberId) await ask((coordinator) => coordinator.leaveGroup({ groupId, memberId })).finally(connection.close);
    },
  };
}
