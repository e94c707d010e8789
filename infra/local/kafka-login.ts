// The local broker's one account. It listens on loopback only, so the password needs no TLS around it.
import { writePrivateFile } from "./files.ts";

const USER = "freshet";
const LOGIN_MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule";

const jaasLogin = (password: string) => `${LOGIN_MODULE} required username="${USER}" password="${password}"`;

/** The controller asks for it too, since whoever reaches that can delete topics or change the broker's settings. */
export function brokerLogin(password: string): Record<string, string> {
  const jaas = `${jaasLogin(password)} user_${USER}="${password}";`;
  return {
    "listener.security.protocol.map": "SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
    "security.inter.broker.protocol": "SASL_PLAINTEXT",
    "sasl.enabled.mechanisms": "PLAIN",
    "sasl.mechanism.inter.broker.protocol": "PLAIN",
    "sasl.mechanism.controller.protocol": "PLAIN",
    "listener.name.sasl_plaintext.plain.sasl.jaas.config": jaas,
    "listener.name.controller.plain.sasl.jaas.config": jaas,
  };
}

/** As freshet's settings. */
export const loginVariables = (password: string): Record<string, string> => ({
  KAFKA_TLS: "false",
  KAFKA_SASL_MECHANISM: "PLAIN",
  KAFKA_SASL_USERNAME: USER,
  KAFKA_SASL_PASSWORD: password,
});

/** As the file that Kafka's own tools take with --command-config. */
export function writeClientProperties(path: string, password: string): void {
  const lines = [
    "security.protocol=SASL_PLAINTEXT",
    "sasl.mechanism=PLAIN",
    `sasl.jaas.config=${jaasLogin(password)};`,
  ];
  writePrivateFile(path, `${lines.join("\n")}\n`);
}
