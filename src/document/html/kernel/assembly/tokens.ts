import { Register, Stop, TokenKind, Trait } from '../layout';
import { scanAttributes } from './attributes';
import { Byte, byteAt, findByte, findNameEnd, isLetter, skipWhitespace } from './bytes';
import { findCommentEnd, isCommentAt, pastComment } from './comments';
import { cachedNameId, nameId } from './name-cache';
import { inPage, inWindow, read, traitsOf, write } from './registers';

/**
 * Reads up to the end of the next tag or comment. If `skips`, it passes over comments and the tags that aren't sought.
 * Where it finds no token, it leaves the position after the last one that it passed.
 */
export function readToken(from: i32, skips: bool): Stop {
  const attributeCount = read(Register.AttributeCount);
  let at = inWindow(from);
  write(Register.Position, from);

  while (true) {
    const open = findByte(at, Byte.LessThan);
    at = open;
    if (byteAt(open) === u32(Byte.Nul)) break;
    const first = byteAt(open + 1);
    const nameStart = open + 1 + usize(first === u32(Byte.Slash));
    let kind = first === u32(Byte.Slash) ? TokenKind.EndTag : TokenKind.StartTag;
    let detail: i32;

    if (isLetter(byteAt(nameStart))) {
      const nameEnd = findNameEnd(nameStart);
      at = nameEnd;
      if (byteAt(at) !== u32(Byte.GreaterThan))
        at = kind === TokenKind.EndTag ? skipWhitespace(at) : scanAttributes(at);
      const isSelfClosing = byteAt(at) === u32(Byte.Slash);
      write(Register.IsSelfClosing, i32(isSelfClosing));
      at += usize(isSelfClosing);
      if (byteAt(at) !== u32(Byte.GreaterThan)) break;
      at++;
      detail = cachedNameId(nameStart, nameEnd - nameStart) || nameId(nameStart, nameEnd);
    } else if (isCommentAt(open)) {
      at = findCommentEnd(open);
      if (byteAt(at) === u32(Byte.Nul)) break;
      kind = TokenKind.Comment;
      detail = inPage(at);
      at = pastComment(at);
    } else {
      at = nameStart;
      if (first === u32(Byte.Slash) || first === u32(Byte.Bang) || first === u32(Byte.Question)) break;
      continue;
    }

    write(Register.Position, inPage(at));
    if (!skips || (kind !== TokenKind.Comment && load<bool>(traitsOf(detail), Trait.IsSought))) {
      write(Register.TokenStart, inPage(open));
      write(Register.TokenKind, kind);
      write(Register.TokenDetail, detail);
      return Stop.Found;
    }
    write(Register.AttributeCount, attributeCount);
  }
  return inPage(at) >= read(Register.WindowEnd) ? Stop.WindowEnd : Stop.Unusual;
}
