/** PostgreSQL changes no column that a view uses, so the views are dropped and made again in the same transaction. */

type Query = (sql: string, values?: readonly string[]) => Promise<{ rows: unknown[][] }>;

/** Each view after those that it reads: its name, the statements that make it again, and all else that it has. */
const VIEWS = `
  WITH RECURSIVE edges AS (
    SELECT DISTINCT ev_class AS view, refobjid AS source, refobjsubid AS place
    FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
    WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND ev_class <> refobjid
  ), users AS (
    SELECT view, 1 AS depth FROM edges JOIN pg_attribute ON attrelid = source AND attnum = place
    WHERE source = to_regclass($1) AND attname = $2
    UNION SELECT edges.view, depth + 1 FROM edges JOIN users ON source = users.view WHERE depth < 100
  )
  SELECT name,
    concat(
      format('CREATE VIEW %s %s AS %s', name, 'WITH (' || array_to_string(reloptions, ',') || ')', pg_get_viewdef(oid)),
      format('ALTER VIEW %s OWNER TO %s;', name, relowner::regrole),
      format('COMMENT ON VIEW %s IS %L;', name, obj_description(oid, 'pg_class')),
      (SELECT string_agg(format('GRANT %s ON %s TO %s %s;', privilege_type, name,
          CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
          CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), '') FROM aclexplode(relacl))),
    concat_ws(' ', relkind, relhastriggers,
      (SELECT count(*) FROM pg_rewrite WHERE ev_class = pg_class.oid),
      ARRAY(SELECT unnest(coalesce(relacl, acldefault('r', relowner)))::text ORDER BY 1),
      ARRAY(SELECT (attacl, atthasdef, col_description(attrelid, attnum))::text
        FROM pg_attribute WHERE attrelid = pg_class.oid ORDER BY attnum))
  FROM pg_class JOIN (SELECT view, view::regclass::text AS name, max(depth) AS depth FROM users GROUP BY view) AS found
    ON view = oid
  ORDER BY depth, name`;

/** Throws, so that the caller rolls back, unless each view comes back as it was. `table` is quoted. */
export async function withoutViews(query: Query, table: string, column: string, change: string): Promise<void> {
  const readViews = async (): Promise<string[][]> => (await query(VIEWS, [table, column])).rows as string[][];
  const before = await readViews();
  for (const [name] of before.toReversed()) await query(`DROP VIEW ${name}`);
  await query(change);
  for (const [name, statements] of before) {
    await query(statements).catch((error: unknown) => {
      throw new Error(`the view ${name} would no longer work: ${(error as Error).message}`, { cause: error });
    });
  }
  const after = new Map((await readViews()).map(([name, , rest]) => [name, rest]));
  const changed = before.find(([name, , rest]) => after.get(name) !== rest);
  if (changed !== undefined) throw new Error(`weir can't make the view ${changed[0]} again with all that it has`);
}
