// A Kafka and a PostgreSQL that a run may break.
import { join } from "node:path";
import { startKafkaCluster } from "../../infra/local/kafka.ts";
import { startPostgres } from "../../infra/local/postgres.ts";
import { mountDisk } from "./disk.ts";

// Several partitions spread the groups' coordinators over the brokers.
const BROKER = { "offsets.topic.num.partitions": 3, "log.index.size.max.bytes": 1024 * 1024 };
const POSTGRES = { max_connections: 300, shared_buffers: "64MB", max_wal_size: "128MB" };

/** `defer` is given whatever must be undone, in the order of starting. */
export async function startServers({ folder, brokers, smallDisks = false, defer }) {
  function disk(...path) {
    const mounted = smallDisks ? mountDisk(join(folder, ...path)) : undefined;
    if (mounted) defer(mounted.unmount);
    return mounted;
  }
  const disks = { postgres: disk("postgres"), broker: disk("kafka", "1") };
  const postgres = await startPostgres({ folder: join(folder, "postgres"), settings: POSTGRES });
  defer(() => postgres.stop());
  const options = { folder: join(folder, "kafka"), size: brokers, heapMegabytes: 256, properties: BROKER };
  const kafka = await startKafkaCluster(options);
  defer(kafka.stop);
  return { addresses: { brokers: kafka.brokers, databaseUrl: postgres.url }, postgres, brokers: kafka.nodes, disks };
}
