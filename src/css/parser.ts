import { asciiLowerCase } from '../model/ascii.js';
import { QueryError } from '../model/errors.js';
import { Reader } from './reader.js';
import { STATES } from './states.js';
import type {
  AttributeSelector,
  Combinator,
  ComplexSelector,
  Compound,
  NthSelector,
  SimpleSelector,
  Target,
  TargetedSelector,
} from './syntax.js';

const COMBINATORS = ['>', '+', '~'] as const;
const OPERATORS = ['=', '~=', '|=', '^=', '$=', '*='] as const;
const NTH_NAME = /^nth-(last-)?(child|of-type)$/;
const EDGE_NAME = /^(first|last|only)-(child|of-type)$/;
const AN_PLUS_B = /(odd)|(even)|([+-]?)(\d*)n(?:\s*([+-])\s*(\d+))?|([+-]?\d+)/iy;

export function parseSelectors(query: string): TargetedSelector[] {
  const reader = new Reader(query);
  const selectors: TargetedSelector[] = [];
  do {
    selectors.push({ selector: complex(reader, true), target: target(reader) });
    reader.skipSpace();
  } while (reader.take(','));
  if (reader.next !== '') reader.fail(`unexpected "${reader.next}"`);
  return selectors;
}

function target(reader: Reader): Target {
  const start = reader.at;
  if (!reader.take('::')) return { kind: 'element' };
  const pseudoElement = asciiLowerCase(reader.identifier() ?? '');
  if (pseudoElement === 'text') return { kind: 'text' };
  if (pseudoElement !== 'attr') reader.fail('expected "::text" or "::attr(name)"', start);
  reader.expect('(');
  reader.skipSpace();
  const name = reader.string() ?? reader.match(/[^\s)]+/y)?.[0] ?? reader.fail('expected an attribute name');
  reader.skipSpace();
  reader.expect(')');
  return { kind: 'attribute', name };
}

function explicitCombinator(reader: Reader): Combinator | null {
  const combinator = COMBINATORS.find((symbol) => reader.take(symbol)) ?? null;
  reader.skipSpace();
  return combinator;
}

function complex(reader: Reader, mayLead: boolean): ComplexSelector {
  reader.skipSpace();
  const compounds: Compound[] = [{ combinator: mayLead ? explicitCombinator(reader) : null, parts: compound(reader) }];
  for (;;) {
    const sawSpace = reader.skipSpace();
    if (['', ',', ')'].includes(reader.next)) return compounds;
    const combinator = explicitCombinator(reader) ?? (sawSpace ? ' ' : null);
    if (combinator === null) return compounds;
    compounds.push({ combinator, parts: compound(reader) });
  }
}

function compound(reader: Reader): SimpleSelector[] {
  const start = reader.at;
  const parts: SimpleSelector[] = [];
  reader.take('*|');
  const name = reader.take('*') ? null : reader.identifier();
  if (name !== null) parts.push({ kind: 'type', name });
  while (!reader.query.startsWith('::', reader.at)) {
    if (reader.take('#')) parts.push({ kind: 'id', name: reader.identifier() ?? reader.fail('expected an id') });
    else if (reader.take('.'))
      parts.push({ kind: 'class', name: reader.identifier() ?? reader.fail('expected a class name') });
    else if (reader.take('[')) parts.push(attribute(reader));
    else if (reader.take(':')) parts.push(...pseudoClass(reader));
    else return reader.at === start ? reader.fail('expected a selector') : parts;
  }
  return parts;
}

function attribute(reader: Reader): AttributeSelector {
  reader.skipSpace();
  const anyNamespace = reader.take('*|');
  if (!anyNamespace) reader.take('|');
  const name = reader.identifier() ?? reader.fail('expected an attribute name');
  reader.skipSpace();
  const operator = OPERATORS.find((symbol) => reader.take(symbol));
  let comparison: AttributeSelector['comparison'] = null;
  if (operator !== undefined) {
    reader.skipSpace();
    const value = reader.string() ?? reader.identifier() ?? reader.fail('expected a name or a quoted value');
    reader.skipSpace();
    comparison = { operator, value, flag: reader.match(/[is](?![\w-])/iy)?.[0].toLowerCase() ?? '' };
    reader.skipSpace();
  }
  reader.expect(']');
  return { kind: 'attribute', name, anyNamespace, comparison };
}

function pseudoClass(reader: Reader): SimpleSelector[] {
  const start = reader.at - 1;
  const name = asciiLowerCase(reader.identifier() ?? reader.fail('expected the name of a pseudo-class'));
  if (reader.take('(')) {
    reader.skipSpace();
    const selector = functional(reader, name) ?? reader.fail(`unknown pseudo-class ":${name}()"`, start);
    reader.skipSpace();
    reader.expect(')');
    return [selector];
  }
  if (STATES.has(name)) return [{ kind: 'state', name }];
  const [, edge, kind] = EDGE_NAME.exec(name) ?? reader.fail(`unknown pseudo-class ":${name}"`, start);
  const ends = edge === 'only' ? [false, true] : [edge === 'last'];
  return ends.map((fromEnd) => ({
    kind: 'nth',
    step: 0,
    offset: 1,
    fromEnd,
    among: kind === 'child' ? 'all' : 'type',
  }));
}

function functional(reader: Reader, name: string): SimpleSelector | null {
  if (name === 'is' || name === 'where') return { kind: 'is', selectors: forgivingList(reader) };
  if (name === 'not' || name === 'has') return { kind: name, selectors: list(reader, name === 'has') };
  if (name === 'contains')
    return { kind: name, name: reader.string() ?? reader.identifier() ?? reader.fail('expected quoted text') };
  const nthName = NTH_NAME.exec(name);
  return nthName === null ? null : nth(reader, nthName[1] !== undefined, nthName[2] === 'child');
}

function nth(reader: Reader, fromEnd: boolean, isChild: boolean): NthSelector {
  const [, odd, even, sign, factor, offsetSign, offsetDigits, index] =
    reader.match(AN_PLUS_B) ?? reader.fail('expected a position, such as 2 or 2n+1');
  const step = index ? 0 : odd || even ? 2 : Number(sign + (factor || '1'));
  const offset = odd ? 1 : Number(index ?? (offsetDigits ? offsetSign + offsetDigits : 0));
  const hasFilter = isChild && reader.match(/\s+of(?![\w-])/iy) !== null;
  return { kind: 'nth', step, offset, fromEnd, among: hasFilter ? list(reader, false) : isChild ? 'all' : 'type' };
}

function list(reader: Reader, mayLead: boolean): ComplexSelector[] {
  const selectors = [complex(reader, mayLead)];
  while (reader.take(',')) selectors.push(complex(reader, mayLead));
  return selectors;
}

/** The argument of `:is()` and `:where()`, which skip a part that they can't parse. */
function forgivingList(reader: Reader): ComplexSelector[] {
  const selectors: ComplexSelector[] = [];
  do {
    const start = reader.at;
    reader.skipArgument();
    const end = reader.at;
    reader.at = start;
    try {
      const selector = complex(reader, false);
      if (reader.at === end) selectors.push(selector);
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
    }
    reader.at = end;
  } while (reader.take(','));
  return selectors;
}
