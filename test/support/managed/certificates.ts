import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findProgram } from "../programs.ts";

/** An authority, a certificate for a server on loopback, and one for the client `freshet`, whose key has a password. */
export function makeCertificates(folder) {
  const issue = (name, subject, ...more) =>
    execFileSync(
      findProgram("openssl"),
      [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-days",
        "2",
        "-subj",
        `/CN=${subject}`,
      ].concat(["-keyout", `${name}.key`, "-out", `${name}.pem`], more),
      { cwd: folder, stdio: "pipe" },
    );
  const signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  issue("ca", "Test authority", "-nodes");
  issue("server", "localhost", "-nodes", ...signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:mirror.invalid");
  issue("client", "freshet", "-passout", "pass:key-secret", ...signed);
  return (file) => join(folder, file);
}
