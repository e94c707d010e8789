-- How many partitions each compacted topic had when every key was last known to lie in one of them alone. Zero if that
-- has never been so.
CREATE TABLE topic_partitions (
  topic text PRIMARY KEY,
  partitions integer NOT NULL
);
