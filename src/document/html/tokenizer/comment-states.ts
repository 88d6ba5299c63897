import { Char, charAt, findChar } from './chars.js';

/** The standard's "comment less-than sign" states only report errors, so they have no place here. */
const enum State {
  CommentStart,
  CommentStartDash,
  Comment,
  CommentEndDash,
  CommentEnd,
  CommentEndBang,
}

export interface CommentEnd {
  readonly dataEnd: number;
  /** Where the next token begins. */
  readonly next: number;
}

/** The comment states, from just after `<!--`. A comment's data is always one range of the input. */
export function findCommentEnd(bytes: Buffer, from: number): CommentEnd {
  let state = State.CommentStart;
  let dataEnd = from;
  for (let at = from; at < bytes.length; at++) {
    const char: Char = bytes[at];
    const mayClose = state !== State.Comment && state !== State.CommentEndDash;
    if (char === Char.GreaterThan && mayClose) return { dataEnd, next: at + 1 };
    if (char === Char.Bang && state === State.CommentEnd) {
      state = State.CommentEndBang;
    } else if (char !== Char.Dash) {
      state = State.Comment;
      dataEnd = findChar(bytes, at, Char.Dash);
      at = dataEnd - 1;
    } else if (state === State.CommentStart) {
      state = State.CommentStartDash;
    } else if (state === State.Comment || state === State.CommentEndBang) {
      state = State.CommentEndDash;
      dataEnd = at;
    } else {
      state = State.CommentEnd;
      dataEnd = at - 1;
    }
  }
  return { dataEnd, next: bytes.length };
}

/** The bogus comment state. */
export function findBogusCommentEnd(bytes: Buffer, from: number): CommentEnd {
  const dataEnd = findChar(bytes, from, Char.GreaterThan);
  return { dataEnd, next: charAt(bytes, dataEnd) === Char.EndOfFile ? dataEnd : dataEnd + 1 };
}
