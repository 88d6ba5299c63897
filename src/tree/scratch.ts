/**
 * Fresh memory is slow to touch, so trees are built in arrays that every parse reuses, and copied out once. A page
 * that outgrows one gets a larger array of its own, which goes away with the page.
 */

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

/** The first `length` numbers of `array`, in memory that no later parse will write to. */
export function keep(array: Int32Array, length: number, scratch: Int32Array): Int32Array {
  const used = array.subarray(0, length);
  if (array !== scratch && length >= array.length * 0.75) return used;
  const copy = uninitialized(length);
  copy.set(used);
  return copy;
}
