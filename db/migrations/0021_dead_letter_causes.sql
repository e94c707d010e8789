ALTER TABLE dead_letters
  -- The record is sound as far as can be told, and the stage failed on it.
  ADD COLUMN is_fault boolean NOT NULL DEFAULT false,
  -- A source's snapshots that fail for one cause share a letter, which holds the newest and counts them.
  ADD COLUMN cause text,
  ADD COLUMN stamp bigint,
  ADD COLUMN count integer NOT NULL DEFAULT 1,
  DROP CONSTRAINT dead_letters_topic_partition_offset_stage_key;

CREATE UNIQUE INDEX dead_letters_by_record ON dead_letters (topic, partition, "offset", stage) WHERE cause IS NULL;
CREATE UNIQUE INDEX dead_letters_by_cause ON dead_letters (source_id, cause) WHERE cause IS NOT NULL;
CREATE INDEX dead_letters_of_faults ON dead_letters (stage, failed_at) WHERE is_fault;

-- A replay must know which snapshots were refused when they were live, also after their letter has cleared.
CREATE TABLE refused_snapshots (
  partition integer NOT NULL,
  "offset" bigint NOT NULL,
  refused_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (partition, "offset")
);

INSERT INTO refused_snapshots
SELECT partition, "offset", failed_at FROM dead_letters WHERE stage = 'normalizer' AND topic = 'snapshots';
