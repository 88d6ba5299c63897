import { Register, Stop } from '../layout';
import { Byte, byteAt, equalTo, isWhitespace } from './bytes';
import { COMMENT_OPENER } from './comments';
import { inPage, inWindow, read, write } from './registers';

/** The longest thing looked for is `</noframes>`. One that starts nearer the window's end than this is left over. */
const LOOKAHEAD = 16;
const LOWER_CASE: u64 = (u64(0x20202020) << 32) | u64(0x20202020);
/** "script", as a little-endian word. */
const SCRIPT: u64 = (u64(0x7470) << 32) | u64(0x69726373);

/** The name of the element whose text is being read, in its highest bytes. */
let name: u64 = 0;
let nameLength: usize = 0;
/** Whether it is a script that has had a `<!--`, after which `<script` changes where it ends. */
let mayBeEscaped = false;

function lettersAt(at: usize): u64 {
  return (load<u64>(at) | LOWER_CASE) << u64(64 - 8 * nameLength);
}

function isNameAt(at: usize): bool {
  if (lettersAt(at) !== name) return false;
  const next = byteAt(at + nameLength);
  return next === u32(Byte.GreaterThan) || next === u32(Byte.Slash) || isWhitespace(next);
}

function hasLessThan(at: usize): bool {
  const low = v128.or(equalTo(v128.load(at), Byte.LessThan), equalTo(v128.load(at, 16), Byte.LessThan));
  const high = v128.or(equalTo(v128.load(at, 32), Byte.LessThan), equalTo(v128.load(at, 48), Byte.LessThan));
  return v128.any_true(v128.or(low, high));
}

function lessThanBits(at: usize): u64 {
  return u64(i8x16.bitmask(equalTo(v128.load(at), Byte.LessThan)));
}

/** Begins the text of the element whose name, of eight letters at most, lies at `at`. */
export function beginRawText(at: usize, length: usize): void {
  nameLength = length;
  name = lettersAt(at);
  mayBeEscaped = false;
}

/** Looks for the text's end tag. Leaves the position of that tag, or the position to go on from. */
export function continueRawText(from: i32): Stop {
  const start = inWindow(from);
  const limit = inWindow(read(Register.WindowEnd) - LOOKAHEAD);
  for (let block = start; block < limit; block += 64) {
    if (!hasLessThan(block)) continue;
    let bits =
      lessThanBits(block) |
      (lessThanBits(block + 16) << 16) |
      (lessThanBits(block + 32) << 32) |
      (lessThanBits(block + 48) << 48);
    for (; bits !== 0; bits &= bits - 1) {
      const at = block + usize(ctz(bits));
      if (at >= limit) break;
      if (isNameAt(at + 2) && byteAt(at + 1) === u32(Byte.Slash)) {
        write(Register.Position, inPage(at));
        return Stop.Found;
      }
      if (load<u32>(at) === COMMENT_OPENER) mayBeEscaped = name === SCRIPT << 16;
      else if (mayBeEscaped && isNameAt(at + 1)) return Stop.Unusual;
    }
  }
  write(Register.Position, inPage(max(start, limit)));
  return Stop.WindowEnd;
}
