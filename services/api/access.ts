import type { FastifyRequest } from "fastify";
import type { Queryable } from "../../db/database.ts";
import { findActiveKey, markKeyUsed, ROLES, type Role } from "../../db/keys/keys.ts";
import { Problem, unavailable } from "./problem.ts";

export type Access = Role | "public";

export interface Caller {
  keyId: number;
  tenantId: string;
  role: Role;
}

declare module "fastify" {
  interface FastifyRequest {
    /** Set on every route that is not public. */
    caller: Caller;
  }
  interface FastifyContextConfig {
    /** The least role that may call the route. By default `read` for GET, and `write` for the other methods. */
    access?: Access;
  }
}

// Recording every use would turn each read into a write.
const USE_RESOLUTION_MS = 60_000;

const ROLE_NAMES = { read: "a read-only key", write: "a read-write key", operator: "the operator's key" };

export function accessFor(method: string | string[], declared: Access | undefined): Access {
  return declared ?? (method === "GET" || method === "HEAD" ? "read" : "write");
}

function presentedKey({ headers }: FastifyRequest): string | undefined {
  // Supabase's clients send `apikey`, and some send nothing else.
  const key = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? headers.apikey?.toString();
  // Node reads header bytes as Latin-1, and a bootstrap key may be any text.
  return key && Buffer.from(key, "latin1").toString();
}

export function authorizer(db: Queryable) {
  return async (request: FastifyRequest): Promise<void> => {
    const needed = accessFor(request.method, request.routeOptions.config.access);
    if (needed === "public" || request.is404) return;
    const presented = presentedKey(request);
    if (!presented) throw new Problem(401, "Send an API key as `Authorization: Bearer KEY`.");
    const key = await findActiveKey(db, presented).catch(unavailable("PostgreSQL"));
    if (!key) throw new Problem(401, "The API key is unknown or has been revoked.");
    if (ROLES.indexOf(key.role) < ROLES.indexOf(needed)) {
      throw new Problem(403, `This needs ${ROLE_NAMES[needed]}, and yours is ${ROLE_NAMES[key.role]}.`);
    }
    if (Date.now() - (key.last_used_at?.getTime() ?? 0) > USE_RESOLUTION_MS) await markKeyUsed(db, key.id);
    request.caller = { keyId: key.id, tenantId: key.tenant, role: key.role };
  };
}
