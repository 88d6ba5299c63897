/**
 * Fresh memory is slow to touch, so trees are built in arrays that every parse reuses, and copied out once. A page
 * that outgrows one gets a larger array of its own, which goes away with the page.
 */

export interface Scratch {
  readonly nodes: Int32Array;
  readonly attributes: Int32Array;
}

/** An array whose contents are left as the allocator had them. */
export function uninitialized(length: number): Int32Array {
  const bytes = Buffer.allocUnsafeSlow(length * Int32Array.BYTES_PER_ELEMENT);
  return new Int32Array(bytes.buffer, bytes.byteOffset, length);
}

/** A longer copy, padded with zeros. */
export function enlarged(array: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(length);
  larger.set(array);
  return larger;
}

/** A longer array that begins with the first `used` numbers of another. */
export function extended(array: Int32Array, used: number, length: number): Int32Array {
  const longer = uninitialized(length);
  longer.set(array.subarray(0, used));
  return longer;
}

/** Whether an array is a page's own and mostly used, so that copying it would gain nothing. */
export function isWorthKeeping(used: Int32Array, scratch: Int32Array): boolean {
  return used.buffer !== scratch.buffer && used.byteLength >= used.buffer.byteLength * 0.75;
}

/** Copies two arrays into one allocation, since allocating is much of what a small page costs. */
export function copyOut(first: Int32Array, second: Int32Array): [Int32Array, Int32Array] {
  const both = uninitialized(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return [both.subarray(0, first.length), both.subarray(first.length)];
}
