/** A source's health, from `sources s`, `source_polls p` and `source_readings r`. An external source has none. */
export const HEALTH = `CASE WHEN s.type = 'external' THEN NULL
     WHEN p.retired IS NOT NULL THEN 'gone'
     WHEN p.failures > 0 THEN 'failing'
     WHEN r.error IS NOT NULL THEN 'no_feed'
     WHEN r.source_id IS NULL THEN 'pending'
     WHEN p.stale_at <= p.answered_at THEN 'stale'
     ELSE 'ok' END`;
