/**
 * Remembers the id of each spelling, so that the host is asked once per name and document. Spellings are compared as
 * written: `DIV` and `div` are two entries with one id.
 */
import { Memory } from '../layout';
import { internName } from './host';

/** A slot is a spelling padded with zeros, then its id. */
const SLOT_SIZE: usize = 64;
const SLOT_ID: usize = 48;
const SLOT_BITS: u64 = 11;
const CACHE_MASK: usize = (SLOT_SIZE << usize(SLOT_BITS)) - 1;
const MAX_ENTRIES: usize = 1024;
/** Bounds the cost of spellings that were chosen to collide. */
const MAX_PROBES = 8;
const NO_SLOT: usize = 0;

// Sixteen bytes of ones, then zeros: a load that starts `n` before the zeros masks all but `n` bytes.
v128.store(Memory.NameMask, i8x16.splat(-1));

let entryCount: usize = 0;
let lastingEntryCount: usize = 0;

/** The 16 bytes at `at`, with zeros in place of all but the first `length`. */
function leading(at: usize, length: i32): v128 {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(v128.load(at), i8x16.gt_s(i8x16.splat(i8(length)), lanes));
}

function inLowerCase(chunk: v128): v128 {
  const isCapital = i8x16.lt_u(i8x16.sub(chunk, i8x16.splat(0x41)), i8x16.splat(26));
  return v128.or(chunk, v128.and(isCapital, i8x16.splat(0x20)));
}

function homeOf(low: u64, length: usize): usize {
  // Any odd number would do. With this one all but three of the known names have their home slot to themselves.
  const multiplier = (u64(0x36098d09) << 32) | u64(0xa7888659);
  return usize(((low + u64(length)) * multiplier) >> (64 - SLOT_BITS)) * SLOT_SIZE;
}

function idIn(slot: usize): i32 {
  return slot === NO_SLOT ? 0 : load<i32>(slot, SLOT_ID);
}

/** The slot that has a spelling, or else the free one for it, if there is room. */
function slotFor(first: v128, second: v128, third: v128, length: usize): usize {
  const home = homeOf(i64x2.extract_lane(v128.xor(first, v128.xor(second, third)), 0), length);
  for (let probe = 0; probe < MAX_PROBES; probe++) {
    const slot = usize(Memory.NameCache) + ((home + usize(probe) * SLOT_SIZE) & CACHE_MASK);
    if (idIn(slot) === 0) return entryCount < MAX_ENTRIES ? slot : NO_SLOT;
    const later = v128.or(v128.xor(v128.load(slot, 16), second), v128.xor(v128.load(slot, 32), third));
    if (!v128.any_true(v128.or(v128.xor(v128.load(slot), first), later))) return slot;
  }
  return NO_SLOT;
}

function remember(slot: usize, first: v128, second: v128, third: v128, id: i32): void {
  if (slot === NO_SLOT || idIn(slot) !== 0) return;
  v128.store(slot, first);
  v128.store(slot, second, 16);
  v128.store(slot, third, 32);
  store<i32>(slot, id, SLOT_ID);
  store<usize>(usize(Memory.NameLog) + 4 * entryCount++, slot);
}

function idOfLowerCase(first: v128, second: v128, third: v128, start: usize, end: usize): i32 {
  const slot = slotFor(first, second, third, end - start);
  const id = idIn(slot) || internName(start, end, slot !== NO_SLOT);
  remember(slot, first, second, third, id);
  return id;
}

export function nameId(start: usize, end: usize): i32 {
  const length = end - start;
  if (length >= SLOT_ID) return internName(start, end, false);
  const first = leading(start, i32(length));
  const second = leading(start + 16, i32(length) - 16);
  const third = leading(start + 32, i32(length) - 32);
  const cached = idIn(slotFor(first, second, third, length));
  if (cached !== 0) return cached;
  const id = idOfLowerCase(inLowerCase(first), inLowerCase(second), inLowerCase(third), start, end);
  remember(slotFor(first, second, third, length), first, second, third, id);
  return id;
}

/** The id of a short name that is in its home slot, or else 0. It makes no call, so that it is inlined. */
export function cachedNameId(start: usize, length: usize): i32 {
  if (length >= 16) return 0;
  const mask = usize(Memory.NameMask) - length;
  const low = load<u64>(start) & load<u64>(mask, 16);
  const home = homeOf(low, length);
  const high = load<u64>(start, 8) & load<u64>(mask, 24);
  if (((load<u64>(home, Memory.NameCache) ^ low) | (load<u64>(home, Memory.NameCache + 8) ^ high)) !== 0) return 0;
  return load<i32>(home, usize(Memory.NameCache) + SLOT_ID);
}

/** Caches the name at the start of the window for good. Call it before any page is scanned. */
export function learnName(length: usize): void {
  nameId(Memory.Window, usize(Memory.Window) + length);
  lastingEntryCount = entryCount;
}

/** Forgets the last document's names. */
export function forgetNames(): void {
  while (entryCount > lastingEntryCount) {
    const slot = load<usize>(usize(Memory.NameLog) + 4 * --entryCount);
    v128.store(slot, i8x16.splat(0));
    store<i32>(slot, 0, SLOT_ID);
  }
}
