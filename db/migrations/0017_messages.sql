ALTER TABLE rules
  ADD mentions text[] NOT NULL DEFAULT '{}',
  ADD breaks_quiet boolean NOT NULL DEFAULT false;

ALTER TABLE channels
  -- Liquid. Null keeps freshet's own layout.
  ADD template text,
  -- {at, days, time_zone}
  ADD schedule jsonb,
  -- {from, until, time_zone}
  ADD quiet jsonb;

ALTER TABLE deliveries
  -- The rules that sent the alert to this channel. Its message names no other.
  ADD rule_ids bigint[] NOT NULL DEFAULT '{}',
  -- It has waited for a digest's time, or through quiet hours or a pause, and goes in a digest.
  ADD is_gathered boolean NOT NULL DEFAULT false,
  -- Those of several recipients who have it, and whom a retry leaves out.
  ADD reached text[] NOT NULL DEFAULT '{}',
  DROP CONSTRAINT deliveries_status_check,
  ADD CONSTRAINT deliveries_status_check
    CHECK (status IN ('pending', 'retrying', 'sent', 'failed', 'disabled', 'skipped', 'collapsed'));

UPDATE deliveries d
SET is_gathered = c.digest_minutes IS NOT NULL, rule_ids = ARRAY(
  SELECT rules.id FROM jsonb_to_recordset(a.matches) AS match (rule_id bigint) JOIN rules ON rules.id = match.rule_id
  WHERE rules.channel_ids = '{}' OR c.id = ANY(rules.channel_ids))
FROM alerts a, channels c WHERE a.id = d.alert_id AND c.id = d.channel_id;
