/** With a million texts it is wrong about one in twenty, and with many more it is of no use and does no harm. */
const BITS = 23;
const HASHED_CHARACTERS = 8;

function hashStart(digest: string): number {
  let hash = 0;
  for (let at = Math.min(digest.length, HASHED_CHARACTERS) - 1; at >= 0; at--)
    hash = Math.imul(hash ^ digest.charCodeAt(at), 0x9e3779b1);
  return hash;
}

/** A set of digests in 1 MB, which may take one for a member that is not. */
export class BloomFilter {
  private readonly words: Int32Array = new Int32Array(1 << (BITS - 5));

  add(digest: string): void {
    const hash = hashStart(digest);
    this.words[hash >>> (37 - BITS)] |= maskOf(hash);
  }

  mayHave(digest: string): boolean {
    const hash = hashStart(digest);
    return (~this.words[hash >>> (37 - BITS)] & maskOf(hash)) === 0;
  }
}

/** Two bits of one word, so that a test is one read of memory. */
function maskOf(hash: number): number {
  return (1 << (hash >>> 4)) | (1 << (hash >>> 9));
}
