import { COMMENT_OPENER_LENGTH } from '../layout';
import { Byte, byteAt, findByte, isPairAt } from './bytes';

/** `<!--`, `-->` and `--!>` as little-endian words. */
export const COMMENT_OPENER: u32 = 0x2d2d213c;
const CLOSER: u32 = 0x3e2d2d;
const CLOSER_WITH_BANG: u32 = 0x3e212d2d;

/** Leaves out `<!-->` and `<!--->`, which end as they begin. */
export function isCommentAt(open: usize): bool {
  const data = open + COMMENT_OPENER_LENGTH;
  if (load<u32>(open) !== COMMENT_OPENER) return false;
  return byteAt(data) !== u32(Byte.GreaterThan) && !isPairAt(data, Byte.Dash, Byte.GreaterThan);
}

/** Finds the end of a comment's data, or else a NUL. */
export function findCommentEnd(open: usize): usize {
  let at = open + COMMENT_OPENER_LENGTH - 1;
  do at = findByte(at + 1, Byte.Dash);
  while (byteAt(at) !== u32(Byte.Nul) && (load<u32>(at) & 0xffffff) !== CLOSER && load<u32>(at) !== CLOSER_WITH_BANG);
  return at;
}

export function pastComment(dataEnd: usize): usize {
  return dataEnd + (byteAt(dataEnd + 2) === u32(Byte.Bang) ? 4 : 3);
}
