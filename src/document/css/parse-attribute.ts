/** Reads names, and the selectors that look at attributes. */
import { asciiLowerCase, words } from '../../util/ascii.js';
import { Comparison, ValueTest } from '../tree/value-test.js';
import type { Reader } from './reader.js';
import type { QualifiedName, SimpleSelector, ValueTests } from './syntax.js';

/** HTML: "case-sensitivity of selectors". */
const CASELESS_VALUES: ReadonlySet<string> = new Set(
  words(`
    accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer dir
    direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
    noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype vlink
  `),
);

const OPERATORS: readonly (readonly [string, Comparison])[] = [
  ['=', Comparison.Equals],
  ['~=', Comparison.HasWord],
  ['|=', Comparison.HasSubtag],
  ['^=', Comparison.StartsWith],
  ['$=', Comparison.EndsWith],
  ['*=', Comparison.Contains],
];

function valueTests(comparison: Comparison, wanted: string, usualFolds: boolean, specialFolds: boolean): ValueTests {
  const usual = new ValueTest(comparison, wanted, usualFolds);
  return { usual, special: specialFolds === usualFolds ? usual : new ValueTest(comparison, wanted, specialFolds) };
}

/** Reads `name`, `*`, or either after a namespace and a bar. It reads nothing if none is here. */
export function readQualifiedName(reader: Reader, isXml: boolean): QualifiedName {
  const start = reader.at;
  const isStar = reader.take('*');
  const first = isStar ? null : reader.identifier();
  if (reader.sees('|=') || !reader.take('|')) return { prefix: null, name: first };
  if (first !== null && !isXml) reader.fail(`HTML has no namespace prefix "${first}" (write "*|" for any)`, start);
  const name = reader.take('*') ? null : (reader.identifier() ?? reader.fail('expected a name'));
  return { prefix: first ?? (isStar ? '*' : ''), name };
}

/** Reads what follows `#` or `.`. Quirks mode ignores its case. */
export function readIdOrClass(reader: Reader, kind: 'id' | 'class'): SimpleSelector {
  const hint = /^-?\d/.test(reader.query.slice(reader.at, reader.at + 2))
    ? ` (one that starts with a digit needs [${kind === 'id' ? 'id' : 'class~'}="..."])`
    : '';
  const name = reader.identifier() ?? reader.fail(`expected ${kind === 'id' ? 'an id' : 'a class name'}${hint}`);
  return { kind, tests: valueTests(kind === 'id' ? Comparison.Equals : Comparison.HasWord, name, false, true) };
}

/** Reads what follows `[`. */
export function readAttribute(reader: Reader, isXml: boolean): SimpleSelector {
  reader.skipSpace();
  const start = reader.at;
  const qualified = readQualifiedName(reader, isXml);
  let { prefix, name } = qualified;
  if (name === null) reader.fail('expected an attribute name', start);
  if (isXml && prefix === null && reader.take(':')) {
    [prefix, name] = [name, reader.identifier() ?? reader.fail('expected a name')];
  }
  reader.skipSpace();
  const [, comparison] = OPERATORS.find(([symbol]) => reader.take(symbol)) ?? [];
  if (comparison === undefined) {
    reader.expect(']');
    return { kind: 'attribute', prefix, name, tests: null };
  }
  reader.skipSpace();
  const wanted = reader.string() ?? reader.identifier() ?? reader.fail('expected a name or a quoted value');
  reader.skipSpace();
  const flagAt = reader.at;
  const flag = asciiLowerCase(reader.identifier() ?? '');
  if (flag !== '' && flag !== 'i' && flag !== 's') reader.fail('expected "]"', flagAt);
  reader.skipSpace();
  reader.expect(']');
  if (wanted === '' && comparison !== Comparison.Equals && comparison !== Comparison.HasSubtag)
    return { kind: 'never' };
  const foldsOnHtml = flag === 'i' || (flag === '' && prefix !== '*' && CASELESS_VALUES.has(asciiLowerCase(name)));
  return { kind: 'attribute', prefix, name, tests: valueTests(comparison, wanted, flag === 'i', foldsOnHtml) };
}
