/** What a spider may declare about its items, and the check that it has done so properly. */
import { describe, FLAG, type Kind, listOf, oneOrMany, TEXT } from '../../document/page/arguments.js';
import { UsageError } from '../../util/errors.js';
import type { AnySink } from '../feeds/sinks.js';
import type { ItemKey } from '../model/item-fields.js';
import { type Checks, validateChecks } from './checks.js';

/** Gives the item to keep, which may be a new one, or `null` to drop it. */
export type Transform<Item = Record<string, unknown>> = (item: Item) => object | null | Promise<object | null>;

export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type SchemaVerdict =
  { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] };

/** The part of Standard Schema, version 1, that weir uses. */
export interface Schema {
  readonly '~standard': { readonly validate: (value: unknown) => SchemaVerdict | Promise<SchemaVerdict> };
}

function memberOf(value: unknown, name: string): unknown {
  return (Object(value) as Record<string, unknown>)[name];
}

function isSink(value: unknown): boolean {
  const name = memberOf(value, 'name');
  const flags = [memberOf(value, 'live') ?? false, memberOf(value, 'changes') === true];
  const hasMembers = typeof memberOf(value, 'write') === 'function' && FLAG.accepts(flags[0]) && flags.includes(false);
  return typeof name === 'string' && /^.{1,100}$/.test(name) && hasMembers;
}

const DECLARATIONS: Readonly<
  Record<'key' | 'diffIgnore' | 'parallel' | 'transforms' | 'schema' | 'unique' | 'sinks', Kind>
> = {
  key: {
    expected: 'the name of a field, or a list of names',
    accepts: (value) => [value].flat().length > 0 && [value].flat().every((name) => TEXT.accepts(name) && name !== ''),
  },
  diffIgnore: {
    expected: "a list of the names of fields, such as ['at']",
    accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts),
  },
  parallel: FLAG,
  transforms: {
    expected: 'a list of functions, each (item) => item or null',
    accepts: (value) => Array.isArray(value) && value.every((each) => typeof each === 'function'),
  },
  schema: {
    expected: 'a Standard Schema, such as z.object({ ... }) of zod or v.object({ ... }) of valibot',
    accepts: (value) => typeof memberOf(memberOf(value, '~standard'), 'validate') === 'function',
  },
  unique: {
    expected: 'the name of a field, or a list of names',
    accepts: (value) => oneOrMany(TEXT).accepts(value) && (value as string | string[]).length > 0,
  },
  sinks: {
    expected: 'a list of objects, each with a short name and a write() method, and perhaps live: true or changes: true',
    accepts: (value) => Array.isArray(value) && value.every(isSink),
  },
};

interface ItemDeclarations {
  readonly key?: ItemKey;
  readonly diffIgnore?: readonly string[];
  readonly sinks?: readonly AnySink[];
  readonly checks?: Checks | boolean;
}

export function checkItemDeclarations(spider: ItemDeclarations): void {
  for (const [name, { expected, accepts }] of Object.entries(DECLARATIONS)) {
    const value = memberOf(spider, name);
    // A sink may hold a password.
    const given = name === 'sinks' ? '' : `, not ${describe(value)}`;
    if (value !== undefined && !accepts(value)) throw new UsageError(`${name} must be ${expected}${given}.`);
  }
  for (const key of listOf(spider.key))
    if (spider.diffIgnore?.some((name) => `${key}.`.startsWith(`${name}.`)) === true)
      throw new UsageError(`diffIgnore can't leave out the key, "${key}", by which items are matched.`);
  const repeated = spider.sinks?.map(({ name }) => name).find((name, index, names) => names.indexOf(name) < index);
  if (repeated !== undefined)
    throw new UsageError(`Two sinks are called "${repeated}". A resume knows each by its name, so they must differ.`);
  try {
    if (spider.checks !== undefined && typeof spider.checks !== 'boolean') validateChecks(spider.checks);
  } catch (error) {
    throw new UsageError((error as TypeError).message);
  }
}
