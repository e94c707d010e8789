ALTER TABLE rules
  ADD mentions text[] NOT NULL DEFAULT '{}',
  ADD breaks_quiet boolean NOT NULL DEFAULT false;
