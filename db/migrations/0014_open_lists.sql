-- The code declares the stages and the types of channel, so that a new one needs no migration.
ALTER TABLE dead_letters DROP CONSTRAINT dead_letters_stage_check;
ALTER TABLE channels DROP CONSTRAINT channels_type_check;

-- Two stages may read one topic, and each must keep its own letter of a record.
ALTER TABLE dead_letters DROP CONSTRAINT dead_letters_topic_partition_offset_key, ADD UNIQUE (topic, partition, "offset", stage);
