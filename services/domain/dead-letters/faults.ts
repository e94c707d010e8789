/** A stage's recent faults, which are its failures on records that have nothing wrong with them that it can name. */
export interface Faults {
  records: number;
  sources: number;
  tenants: number;
  /** How many were at work in the same time, with a fault or without. */
  active_sources: number;
  active_tenants: number;
}

const WIDESPREAD = { sources: 3, tenants: 2 };

/** Whether the stage itself is broken. One odd feed, or one tenant's, must not be able to stop it for the others. */
export function isStageBroken(faults: Faults, limit: number): boolean {
  return (
    faults.records >= limit &&
    faults.sources >= Math.min(WIDESPREAD.sources, faults.active_sources) &&
    faults.tenants >= Math.min(WIDESPREAD.tenants, faults.active_tenants)
  );
}
