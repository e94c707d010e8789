import type { Acl, requirements } from "../../../../infra/kafka/requirements.ts";
import { printTable } from "../../output.ts";

type Needs = ReturnType<typeof requirements>;

export function printNeeds({ topics, groups, acls, subjects }: Needs): void {
  for (const { name, partitions, replicas, configs } of topics) {
    console.log(`${name}: ${partitions} partitions, ${replicas} replicas`);
    for (const [config, value] of Object.entries(configs)) console.log(`  ${config}=${value}`);
  }
  console.log();
  printTable(groups, { group: (group) => group.name, reads: (group) => group.reads });
  console.log();
  printTable(acls, {
    "acl on": ({ resource, name, pattern }) => `${resource} ${name}${pattern === "prefixed" ? "*" : ""}`,
    operations: (acl) => acl.operations,
    needed: (acl) => (acl.required ? "yes" : "optional"),
    for: (acl) => acl.purpose,
  });
  console.log();
  printTable(subjects, {
    subject: (each) => each.name,
    schema: (each) => each.file,
    "built-in id": (each) => each.built_in_id,
  });
}

export function printScript({ topics, acls }: Needs): void {
  const resourceOf = ({ resource, name, pattern }: Acl) => `--${resource} ${name} --resource-pattern-type ${pattern}`;
  const lines = [
    ...topics.map(({ name, partitions, replicas, configs }) => [
      `kafka-topics.sh "$@" --create --if-not-exists --topic ${name} --partitions ${partitions} --replication-factor ${replicas}`,
      ...Object.entries(configs).map(([config, value]) => `--config ${config}=${value}`),
    ]),
    ...acls
      .filter((acl) => acl.required)
      .map((acl) => [
        `kafka-acls.sh "$@" --add --allow-principal "$PRINCIPAL" ${resourceOf(acl)}`,
        acl.operations.map((operation) => `--operation ${operation}`).join(" "),
      ]),
  ];
  console.log(
    "# Run as: PRINCIPAL=User:freshet sh THIS_FILE --bootstrap-server HOST:PORT --command-config FILE\nset -eu",
  );
  for (const line of lines) console.log(line.join(" \\\n  "));
}
