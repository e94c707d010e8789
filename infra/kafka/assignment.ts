import kafkajs, { type GroupMember, type GroupMemberAssignment } from "kafkajs";

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

// A group needs a name that all of its members know: Java's and librdkafka's two, and kafkajs's. Whichever is chosen,
// the leader alone decides, and the others take what they are given.
const STRATEGIES = ["roundrobin", "range", "RoundRobinAssigner"];

export const protocolsFor = (topic: string) =>
  STRATEGIES.map((name) => ({ name, metadata: MemberMetadata.encode({ version: 0, topics: [topic] } as never) }));

/** Deals the partitions out among the members that read the topic. */
export function assign(topic: string, partitions: number, members: GroupMember[]): GroupMemberAssignment[] {
  const readers = members
    .filter(({ memberMetadata }) => MemberMetadata.decode(memberMetadata)?.topics.includes(topic))
    .map(({ memberId }) => memberId)
    .sort();
  const all = Array.from({ length: partitions }, (_, partition) => partition);
  return members.map(({ memberId }) => {
    const share = all.filter((partition) => readers[partition % readers.length] === memberId);
    const assignment = { version: 0, assignment: { [topic]: share }, userData: Buffer.alloc(0) };
    return { memberId, memberAssignment: MemberAssignment.encode(assignment) };
  });
}

export const shareIn = (memberAssignment: Buffer, topic: string): number[] =>
  MemberAssignment.decode(memberAssignment)?.assignment[topic] ?? [];
