-- The code declares the stages and the types of channel, so that a new one needs no migration.
ALTER TABLE dead_letters DROP CONSTRAINT dead_letters_stage_check;
ALTER TABLE channels DROP CONSTRAINT channels_type_check;
