ALTER TABLE rules
  ADD COLUMN match_all boolean NOT NULL DEFAULT false,
  ADD COLUMN word_forms boolean NOT NULL DEFAULT false,
  DROP CONSTRAINT rules_check,
  ADD CONSTRAINT rules_wording_check
    CHECK (CASE WHEN match_all THEN include_keywords = '{}' ELSE (query IS NULL) <> (include_keywords = '{}') END);

-- Reads a query as 0.1.0 did, and quotes each word that is now syntax, or is now refused as another tool's.
CREATE FUNCTION quote_new_syntax(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  -- JavaScript's \s. PostgreSQL's classes depend on the locale.
  space constant text := '\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff';
  marker constant text := '-(?=[^' || space || '0-9)-])|(?:title|author|category|site):';
  bare constant text := '(?!' || marker || ')[^' || space || '()"“”„]+';
  -- Only a word that is sure to have a letter or digit may be quoted: signs alone were passed over.
  letter constant text := '[0-9a-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u03b1-\u03c9\u0400-\u0481\u05d0-\u05ea'
    || '\u0621-\u063a\u0641-\u064a\u0904-\u0939\u0e01-\u0e2e\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fa5\uac00-\ud7a3]';
  suspect constant text := '[/:~^|?,;=<>\\]|&&|^[+!''‘[{−–—]|\.[*+]$|^(and|or|not|near[0-9]+)$';
  piece text;
  quoted text := '';
BEGIN
  FOR piece IN
    SELECT parts[1] FROM regexp_matches(query COLLATE "C", '["“”„][^"“”]*["“”]\*?|' || marker || '|' || bare || '|.', 'gi') parts
  LOOP
    IF piece COLLATE "C" !~* ('^' || bare || '$') OR piece IN ('AND', 'OR', 'NOT') THEN
      NULL;
    ELSIF piece COLLATE "C" !~* letter THEN
      -- A backslash is no part of any word, and keeps these from being read as syntax.
      piece := CASE WHEN piece LIKE '/%' OR piece = '!' THEN '\' || piece ELSE piece END;
    ELSIF piece COLLATE "C" ~* suspect OR piece COLLATE "C" ~ '^(O?NEAR|AROUND|ADJ[0-9]*|WITHIN|AND_?NOT|XOR|NOR)$' THEN
      piece := CASE WHEN quoted ~ '["“”]$' THEN ' "' ELSE '"' END || piece || '"';
    END IF;
    quoted := quoted || piece;
  END LOOP;
  RETURN quoted;
END $$;

UPDATE rules SET query = quote_new_syntax(query) WHERE query <> quote_new_syntax(query);

DROP FUNCTION quote_new_syntax;
