import type { Broker, Cluster, GroupDescriptions } from "kafkajs";
import { READERS } from "../../schemas/stages.ts";
import { messageOf } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { patiently } from "../runtime/patience.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { createClient } from "./client.ts";
import { coordinatorOf, openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";

const GIVE_UP_MS = 5000;

/** kafkajs has both requests, and leaves them out of its types. */
interface Coordinator extends Broker {
  describeGroups(request: { groupIds: string[] }): Promise<GroupDescriptions>;
  leaveGroup(request: { groupId: string; memberId: string }): Promise<unknown>;
}

async function emptyGroup(cluster: Cluster, groupId: string): Promise<void> {
  await cluster.refreshMetadataIfNecessary();
  const coordinator = (await coordinatorOf(cluster, groupId)) as Coordinator;
  const { groups } = await coordinator.describeGroups({ groupIds: [groupId] });
  for (const { memberId } of groups[0]?.members ?? []) await coordinator.leaveGroup({ groupId, memberId });
}

/**
 * A broker that restarts remembers each group's members, and holds up new ones until the old sessions expire. This
 * removes them from the stages' groups, and one that is still alive simply joins again. It only saves time, so it never fails.
 */
export async function evictMembers(settings: Settings, log: Logger): Promise<void> {
  const client = createClient(settings, log);
  const connection = lazyConnection(() => openCluster(client));
  const groups = READERS.map((stage) => client.groupName(stage));
  // A coordinator that is still loading is no news.
  const quiet = log.child({}, { level: "silent" });
  const patience = AbortSignal.timeout(GIVE_UP_MS);
  try {
    for (const group of groups) {
      await patiently(quiet, patience, () => connection.use((cluster) => emptyGroup(cluster, group)));
    }
  } catch (error) {
    log.debug(`Old consumers are left to expire: ${messageOf(error)}`);
  } finally {
    await connection.close();
  }
}
