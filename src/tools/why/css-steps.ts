import { Reader } from '../../document/css/reader.js';
import { type Cut, type QueryPath, pathOf, type Test } from './steps.js';

const OTHER: Test = { kind: 'other' };

function readArguments(reader: Reader): string {
  const start = reader.at;
  do reader.skipArgument();
  while (reader.take(','));
  const inside = reader.query.slice(start, reader.at).trim();
  reader.take(')');
  return inside;
}

function unquoted(text: string): string {
  return new Reader(text).string() ?? text;
}

function readAttribute(reader: Reader): Test {
  reader.skipSpace();
  const name = reader.nameChars();
  reader.skipSpace();
  const hasValue = reader.match(/[~|^$*]?=/y) !== null;
  reader.skipSpace();
  const value = hasValue ? (reader.string() ?? reader.nameChars()) : undefined;
  const isPlain = reader.match(/\s*[is]?\s*\]/iy) !== null;
  if (isPlain) return { kind: 'attribute', name, value };
  while (reader.next !== '' && !reader.take(']')) if (reader.string() === null) reader.at++;
  return OTHER;
}

function readPseudo(reader: Reader): Test {
  const isTarget = reader.take(':');
  const name = reader.nameChars().toLowerCase();
  const argument = reader.take('(') ? readArguments(reader) : '';
  if (isTarget) return name === 'text' ? { kind: 'text-of' } : { kind: 'attribute-value-of', name: unquoted(argument) };
  if (name === 'contains') return { kind: 'contains', value: unquoted(argument) };
  if (/^(?:first|last)-/.test(name)) return { kind: 'position', position: 1 };
  return name.startsWith('nth-') && /^\d+$/.test(argument) ? { kind: 'position', position: Number(argument) } : OTHER;
}

function readSimple(reader: Reader, isXml: boolean): Test {
  if (reader.take('.')) return { kind: 'class', name: reader.nameChars() };
  if (reader.take('#')) return { kind: 'id', name: reader.nameChars() };
  if (reader.take('[')) return readAttribute(reader);
  if (reader.take(':')) return readPseudo(reader);
  if (reader.take('&')) return OTHER;
  let name = reader.take('*') ? '*' : reader.nameChars();
  const hasPrefix = reader.take('|') || (isXml && reader.match(/:(?![\w-]*(?:\(|-child|-of-type)|:)/y) !== null);
  if (hasPrefix) name += `:${reader.take('*') ? '*' : reader.nameChars()}`;
  return name.includes('*') ? OTHER : { kind: 'tag', name };
}

/** The query must be valid. Each simple selector is a step. */
export function cssPaths(query: string, isXml: boolean): QueryPath[] {
  const reader = new Reader(query);
  const paths: QueryPath[] = [];
  do {
    const cuts: Cut[] = [];
    reader.skipSpace();
    for (;;) {
      const leadAt = reader.at;
      reader.skipSpace();
      if (reader.next === '' || reader.next === ',') break;
      reader.match(/[>+~]/y);
      reader.skipSpace();
      const textAt = reader.at;
      const test = readSimple(reader, isXml);
      cuts.push({ leadAt, textAt, end: reader.at, test });
    }
    paths.push(pathOf(query, cuts));
  } while (reader.take(','));
  return paths;
}
