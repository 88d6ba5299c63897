import { Memory, Result, Stop } from '../tape-layout';
import { Byte, byteAt, equalTo, isWhitespace } from './bytes';

/** The longest thing looked for is `</noframes>`. One that starts nearer the window's end than this is left over. */
const LOOKAHEAD: usize = 16;
const LOWER_CASE: u64 = (u64(0x20202020) << 32) | u64(0x20202020);

/** Whether the script being read has had a `<!--`, after which `<script` changes where it ends. */
let mayBeEscaped = false;

/** Whether the name at `at` is the `length` letters of `name`, in any case. */
function isNameAt(at: usize, name: u64, length: usize): bool {
  const unused = u64(64 - 8 * length);
  if (((load<u64>(at) | LOWER_CASE) ^ name) << unused !== 0) return false;
  const next = byteAt(at + length);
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

function stopAt(at: usize, reason: Stop): Stop {
  store<i32>(Result.Position * 4, i32(at) - Memory.Window);
  return reason;
}

export function beginRawText(): void {
  mayBeEscaped = false;
}

/**
 * Looks for the end tag whose name is the `length` letters in `low` and `high`, between two offsets of the window.
 * Leaves the offset of that tag, or the offset to go on from.
 */
export function findEndTag(from: usize, to: usize, low: u32, high: u32, length: usize, isScript: bool): Stop {
  const name = (u64(high) << 32) | u64(low);
  const start = usize(Memory.Window) + from;
  const limit = usize(Memory.Window) + to - LOOKAHEAD;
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
      if (isNameAt(at + 2, name, length) && byteAt(at + 1) === u32(Byte.Slash)) return stopAt(at, Stop.Paused);
      if (load<u32>(at) === 0x2d2d213c) mayBeEscaped = isScript;
      else if (mayBeEscaped && isNameAt(at + 1, name, length)) return stopAt(at, Stop.Unusual);
    }
  }
  return stopAt(max(start, limit), Stop.WindowEnd);
}
