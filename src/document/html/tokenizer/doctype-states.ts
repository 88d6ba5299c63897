import { asciiLowerCase, isWhitespace, spellsAt } from '../../../util/ascii.js';
import { TextForm } from '../../tree/layout.js';
import type { Source } from '../../tree/source.js';
import type { DoctypeToken } from '../token.js';
import { Char, charAt, skipWhitespace } from './chars.js';

const KEYWORD_LENGTH = 'public'.length;

/** The DOCTYPE states, from just after `<!DOCTYPE` to `end`: the first `>`, which ends every one of them. */
export function readDoctype(source: Source, from: number, end: number): DoctypeToken {
  const { bytes } = source;
  const doctype: { -readonly [Field in keyof DoctypeToken]: DoctypeToken[Field] } = {
    name: null,
    publicId: null,
    systemId: null,
    forceQuirks: true,
  };
  const isClosed = end < bytes.length;

  // Before DOCTYPE name, DOCTYPE name.
  let at = skipWhitespace(bytes, from);
  if (at === end) return doctype;
  const nameStart = at;
  while (at < end && !isWhitespace(bytes[at])) at++;
  doctype.name = asciiLowerCase(source.text(nameStart, at, TextForm.Raw));

  // After DOCTYPE name.
  at = skipWhitespace(bytes, at);
  if (at === end) return { ...doctype, forceQuirks: !isClosed };
  const isPublic = spellsAt(bytes, at, 'public');
  if (!isPublic && !spellsAt(bytes, at, 'system')) return doctype;
  at = skipWhitespace(bytes, at + KEYWORD_LENGTH);

  // Before, in and after each identifier. The system identifier may be left out after a public one.
  for (const field of isPublic ? (['publicId', 'systemId'] as const) : (['systemId'] as const)) {
    const quote = charAt(bytes, at);
    if (quote !== Char.Quote && quote !== Char.Apostrophe) return doctype;
    const idStart = ++at;
    while (at < end && bytes[at] !== quote) at++;
    doctype[field] = source.text(idStart, at, TextForm.Raw);
    if (at === end) return doctype;
    at = skipWhitespace(bytes, at + 1);
    if (at === end) return { ...doctype, forceQuirks: !isClosed };
  }

  // Bogus DOCTYPE, reached from after the system identifier.
  return { ...doctype, forceQuirks: false };
}
