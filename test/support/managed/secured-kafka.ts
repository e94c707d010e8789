import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { startKafka } from "../../../infra/local/kafka.ts";
import { kafkaJars } from "../../../infra/local/kafka-jars.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { findJava, javaEnvironment } from "../../../infra/local/tools.ts";
import { JAVA_QUICK_START } from "../programs.ts";

const SECURITY = "org.apache.kafka.common.security";

/**
 * A broker that denies what no ACL allows. The user `freshet` logs in by any SASL mechanism or by certificate; the
 * plain listener, `brokers`, is the cluster's owner's.
 */
export async function startSecuredKafka(folder, pem, password) {
  const [port, controllerPort, sasl, mutual] = await Promise.all(Array.from({ length: 4 }, () => claimPort()));
  const listeners = `PLAINTEXT://127.0.0.1:${port},SASL_SSL://127.0.0.1:${sasl},SSL://127.0.0.1:${mutual}`;
  const login = (mechanism, config) => ({
    [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `${SECURITY}.${config};`,
  });
  writeFileSync(
    join(folder, "keystore.pem"),
    readFileSync(pem("server.key"), "utf8") + readFileSync(pem("server.pem")),
  );
  writeFileSync(join(folder, "truststore.pem"), readFileSync(pem("ca.pem")));
  const properties = {
    listeners: `${listeners},CONTROLLER://127.0.0.1:${controllerPort}`,
    "advertised.listeners": listeners,
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": "keystore.pem",
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": "truststore.pem",
    "listener.name.ssl.ssl.client.auth": "required",
    "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
    "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
    ...login("plain", `plain.PlainLoginModule required user_freshet="${password}"`),
    ...login("scram-sha-256", "scram.ScramLoginModule required"),
    ...login("scram-sha-512", "scram.ScramLoginModule required"),
    // With no validator named, the broker checks a token's claims and takes it unsigned.
    ...login("oauthbearer", 'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"'),
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
  };
  const kafka = await startKafka({ folder, properties, heapMegabytes: 256 }, { port, controllerPort });
  try {
    const java = await findJava();
    const tool = [...JAVA_QUICK_START, "-cp", join(await kafkaJars(java), "*"), "kafka.admin.ConfigCommand"];
    for (const mechanism of ["SCRAM-SHA-256", "SCRAM-SHA-512"]) {
      const change = ["--alter", "--user", "freshet", "--add-config", `${mechanism}=[password=${password}]`];
      await promisify(execFile)(java, [...tool, "--bootstrap-server", kafka.brokers, ...change], {
        env: javaEnvironment(java),
      });
    }
  } catch (error) {
    await kafka.stop();
    throw error;
  }
  return Object.assign(kafka, { saslBrokers: `127.0.0.1:${sasl}`, mutualBrokers: `127.0.0.1:${mutual}` });
}
