// Finds the Java, Maven and PostgreSQL that the machine has, and installs one that it lacks.
import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { Misconfigured } from "../runtime/errors.ts";
import { pathsIn } from "./files.ts";
import { condaPrefixes, install, type Requirement } from "./install.ts";
import { type Account, spawnPostgres } from "./postgres-account.ts";
import { outputOf, run } from "./run.ts";

const OLDEST_JAVA = 17;
const OLDEST_POSTGRES = 14;
const PINNED_POSTGRES = "17.10";

const JAVA: Requirement = {
  label: `Java ${OLDEST_JAVA} or later`,
  conda: ["openjdk", "21.0.10"],
  system: {
    brew: ["openjdk@21"],
    "apt-get": ["default-jre-headless"],
    dnf: ["java-21-openjdk-headless"],
    pacman: ["jre-openjdk-headless"],
    apk: ["openjdk21-jre-headless"],
  },
};

const MAVEN: Requirement = {
  label: "Maven",
  // Its one dependency is a second Java.
  conda: ["maven", "3.9.16", "--no-deps"],
  system: { brew: ["maven"], "apt-get": ["maven"], dnf: ["maven"], pacman: ["maven"], apk: ["maven"] },
};

function postgresRequirement(major: string | undefined): Requirement {
  const isPinned = !major || PINNED_POSTGRES.startsWith(`${major}.`);
  return {
    label: major ? `PostgreSQL ${major} (the version that wrote this data)` : `PostgreSQL ${OLDEST_POSTGRES} or later`,
    conda: ["postgresql", isPinned ? PINNED_POSTGRES : major],
    forAnotherAccount: process.getuid?.() === 0,
    system: {
      brew: [`postgresql@${major ?? Number.parseInt(PINNED_POSTGRES, 10)}`],
      "apt-get": [major ? `postgresql-${major}` : "postgresql"],
      dnf: [`postgresql${major ?? ""}-server`],
      pacman: ["postgresql"],
      apk: [`postgresql${major ?? ""}`],
    },
  };
}

export function findJava(): Promise<string> {
  return findOrInstall(JAVA, "java", async (program) => {
    const said = await run(program, ["-XshowSettings:properties", "-version"]);
    const property = (name: string) => new RegExp(`^\\s*${name} = (.*)$`, "m").exec(said)?.[1] ?? "";
    const isRecent = Number.parseInt(property("java.specification.version"), 10) >= OLDEST_JAVA;
    // What is on PATH is often a shim, and Maven needs the real home.
    return isRecent ? join(property("java.home"), "bin", "java") : undefined;
  });
}

export function javaEnvironment(java: string): NodeJS.ProcessEnv {
  // In the C locale Java cannot open a path with a letter outside ASCII.
  const locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return { ...process.env, JAVA_HOME: dirname(dirname(java)), LC_ALL: locale };
}

export function findMaven(java: string): Promise<string> {
  return findOrInstall(MAVEN, "mvn", async (program) => {
    await run(program, ["--version"], { env: javaEnvironment(java) });
    return program;
  });
}

/** The folder of a PostgreSQL that the account can run. Existing data needs the major version that wrote it. */
export function findPostgres(account: Account | undefined, major?: string): Promise<string> {
  return findOrInstall(postgresRequirement(major), "postgres", async (link) => {
    const program = realpathSync(link);
    const said = await outputOf(spawnPostgres({ program, account, args: () => ["--version"], output: "pipe" }));
    const found = /\(PostgreSQL\) (\d+)/.exec(said)?.[1];
    const fits = major ? found === major : Number(found) >= OLDEST_POSTGRES;
    return fits && existsSync(join(dirname(program), "initdb")) ? dirname(program) : undefined;
  });
}

async function findOrInstall(
  requirement: Requirement,
  name: string,
  accept: (program: string) => Promise<string | undefined>,
): Promise<string> {
  const find = async () => {
    for (const program of candidates(name)) {
      const accepted = await accept(program).catch(() => undefined);
      if (accepted) return accepted;
    }
    return undefined;
  };
  const found = (await find()) ?? (await install(requirement).then(find));
  if (found) return found;
  throw new Misconfigured(`freshet needs ${requirement.label}, and what was installed is not that. Put one on PATH.`);
}

/** The user's own choice first, then the places where packages leave a program without putting it on PATH. */
function candidates(name: string): string[] {
  const named = (folder: string, pattern: RegExp) => pathsIn(folder).filter((path) => pattern.test(basename(path)));
  const homebrew = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];
  const homes = [
    ...pathsIn("/usr/lib/jvm"),
    ...pathsIn("/Library/Java/JavaVirtualMachines").map((bundle) => join(bundle, "Contents/Home")),
    ...pathsIn("/usr/lib/postgresql"),
    ...pathsIn("/Applications/Postgres.app/Contents/Versions"),
    ...named("/usr", /^pgsql-/),
    ...homebrew.flatMap((prefix) => named(join(prefix, "opt"), /^(openjdk|postgresql|maven)/)),
    ...condaPrefixes().flatMap((prefix) => [prefix, join(prefix, "lib/jvm")]),
  ];
  const folders = [
    ...(process.env.JAVA_HOME ? [join(process.env.JAVA_HOME, "bin")] : []),
    ...(process.env.PATH ?? "").split(delimiter),
    ...homes.map((home) => join(home, "bin")),
    ...named("/usr/libexec", /^postgresql\d/),
  ];
  return folders.filter(Boolean).flatMap((folder) => (existsSync(join(folder, name)) ? [join(folder, name)] : []));
}
