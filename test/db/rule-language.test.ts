import fc from "fast-check";
import { expect, it } from "vitest";
import { openDatabase } from "../../db/database.ts";
import { migrate, readMigrations } from "../../db/migrate.ts";
import { lex } from "../../services/domain/query/lex.ts";
import { parseQuery } from "../../services/domain/query/parse.ts";
import { tokenize } from "../../services/domain/query/tokens.ts";
import { createSandbox } from "../support/sandbox.ts";

const QUOTED = [
  ["acme or globex", 'acme "or" globex'],
  ['"a b"~5', '"a b" "~5"'],
  ["flood after:2024-01-01", 'flood "after:2024-01-01"'],
  ["a NEAR/5 b NEAR c", 'a "NEAR/5" b "NEAR" c'],
  ["video -url:/shorts/", 'video -"url:/shorts/"'],
  ["Title:(/r/rust* OR tag:2024)", 'Title:("/r/rust*" OR "tag:2024")'],
  ["/новости/ case: closed", '"/новости/" "case:" closed'],
  ["/– dam ! weir/", '\\/– dam \\! "weir/"'],
  [
    "title:(dam OR weir) “a or b” repair* NOT site:example.com",
    "title:(dam OR weir) “a or b” repair* NOT site:example.com",
  ],
];

/** How 0.1.0 cut a query up. Its grammar is a part of today's, so equal pieces mean an equal query. */
const LEXEME =
  /(?<bracket>[()])|(?<minus>-(?=[^\s\d)-]))|(?<field>title|author|category|site):|["“”„](?<phrase>[^"“”]*)(?<closed>["“”]\*?)?|[^\s()"“”„]+/giu;

/** Backslashes at a word's start mean nothing. */
const shown = (word) => `<${word.replace(/^\\+/, "")}>`;

function piecesThen(query) {
  return [...query.matchAll(LEXEME)].flatMap(({ 0: text, groups: { bracket, minus, field, phrase, closed } }) => {
    if (bracket || minus || /^(AND|OR|NOT)$/.test(text)) return minus ? "NOT" : text;
    if (field) return `${field.toLowerCase()}:`;
    if (phrase !== undefined) return shown(phrase.trim() + closed.slice(1));
    return tokenize(text).length > 0 ? shown(text) : [];
  });
}

function piecesNow(query) {
  return lex(query).flatMap((lexeme) => {
    if (lexeme.type === "prefix") return `${lexeme.prefix}:`;
    if (lexeme.type === "signs") return [];
    return ["word", "quoted", "value"].includes(lexeme.type) ? shown(lexeme.text) : lexeme.type;
  });
}

it("keeps the meaning of the queries that 0.1.0 stored", async () => {
  const piece = fc.constantFrom(
    ...'/ / - ( ) OR or NEAR/2 title: site: url: tag: Case: language: ~5 ! – 1 dam é 水 ქ 🌊 \\ [ "a/" “b”'.split(" "),
    ...[" ", " ", " ", " ", "\n", "\u00a0", "\u3000"],
  );
  const random = fc.sample(fc.array(piece, { minLength: 1, maxLength: 8 }), { seed: 1, numRuns: 1500 });
  // 0.1.0 refused a field that it did not know, if a letter, a quote or a bracket followed.
  const drawn = random
    .map((pieces) => pieces.join(""))
    .filter((query) => !/(url|tag|case|language):[\p{L}"“(]/iu.test(query));
  const stored = [...QUOTED.map(([query]) => query), ...drawn];

  const sandbox = await createSandbox({ migrated: false });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  try {
    await migrate(db, { migrations: readMigrations().filter(({ version }) => version < "0013") });
    await db.query("INSERT INTO tenants (id) VALUES ('old')");
    await db.query(
      "INSERT INTO rules (tenant_id, name, query) SELECT 'old', n, query FROM unnest($1::text[]) WITH ORDINALITY given (query, n)",
      [stored],
    );
    await migrate(db);
    const migrated = (await db.query<{ query: string }>("SELECT query FROM rules ORDER BY id")).map(
      ({ query }) => query,
    );

    expect(migrated.slice(0, QUOTED.length)).toEqual(QUOTED.map(([, query]) => query));
    for (const query of migrated.slice(0, QUOTED.length)) parseQuery(query);
    for (const [index, query] of stored.entries()) expect(piecesNow(migrated[index]), query).toEqual(piecesThen(query));
  } finally {
    await db.close();
    await sandbox.remove();
  }
});
