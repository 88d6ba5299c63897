/** The states of RCDATA, raw text and script data. They emit every character, so each only has to find its end. */
import { spellsAt } from '../../../util/ascii.js';
import { Char, charAt, endsTagName, findChar } from './chars.js';

function isNameAt(bytes: Buffer, at: number, name: string): boolean {
  return spellsAt(bytes, at, name) && endsTagName(charAt(bytes, at + name.length));
}

/** The "end tag open" and "end tag name" states of each kind of text, for the `<` at `at`. */
function isAppropriateEndTag(bytes: Buffer, at: number, name: string): boolean {
  return name !== '' && charAt(bytes, at + 1) === Char.Slash && isNameAt(bytes, at + 2, name);
}

/** The RCDATA and RAWTEXT states. Gives the offset of the end tag, or the end of the input. */
export function findRawTextEnd(bytes: Buffer, from: number, endTag: string): number {
  let at = findChar(bytes, from, Char.LessThan);
  while (at < bytes.length && !isAppropriateEndTag(bytes, at, endTag)) at = findChar(bytes, at + 1, Char.LessThan);
  return at;
}

const enum State {
  ScriptData,
  Escaped,
  DoubleEscaped,
}

/** The script data states. The "dash" and "dash dash" states are `dashes` being 1, and 2 or more. */
export function findScriptEnd(bytes: Buffer, from: number, endTag: string): number {
  let state = State.ScriptData;
  let dashes = 0;
  for (let at = from; at < bytes.length; at++) {
    if (state === State.ScriptData) {
      at = findChar(bytes, at, Char.LessThan);
      if (at === bytes.length || isAppropriateEndTag(bytes, at, endTag)) return at;
      if (spellsAt(bytes, at, '<!--')) {
        state = State.Escaped;
        dashes = 2;
        at += 3;
      }
      continue;
    }
    const char: Char = bytes[at];
    if (char === Char.GreaterThan && dashes >= 2) {
      state = State.ScriptData;
    } else if (char === Char.LessThan && state === State.Escaped) {
      if (isAppropriateEndTag(bytes, at, endTag)) return at;
      if (isNameAt(bytes, at + 1, 'script')) state = State.DoubleEscaped;
    } else if (char === Char.LessThan && isAppropriateEndTag(bytes, at, 'script')) {
      state = State.Escaped;
    }
    dashes = char === Char.Dash ? dashes + 1 : 0;
  }
  return bytes.length;
}
