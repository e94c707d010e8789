import type { Queryable } from "../database.ts";

export interface SealedSecrets {
  basic_auth_sealed: Buffer | null;
  headers_sealed: Buffer | null;
}

export async function saveBasicAuth(
  tx: Queryable,
  tenantId: string,
  sourceId: number,
  sealed: Buffer | null,
): Promise<void> {
  await tx.query(
    `INSERT INTO source_secrets (source_id, tenant_id, basic_auth_sealed) VALUES ($1, $2, $3)
     ON CONFLICT (source_id) DO UPDATE SET basic_auth_sealed = $3`,
    [sourceId, tenantId, sealed],
  );
}

export async function saveHeaders(
  tx: Queryable,
  tenantId: string,
  sourceId: number,
  sealed: Buffer | null,
  names: string[],
): Promise<void> {
  await tx.query(
    `INSERT INTO source_secrets (source_id, tenant_id, headers_sealed, header_names) VALUES ($1, $2, $3, $4)
     ON CONFLICT (source_id) DO UPDATE SET headers_sealed = $3, header_names = $4`,
    [sourceId, tenantId, sealed, names],
  );
}

export async function forgetSecrets(tx: Queryable, sourceId: number): Promise<void> {
  await tx.query("DELETE FROM source_secrets WHERE source_id = $1", [sourceId]);
}
