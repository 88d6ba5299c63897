/** The parts of a page that say something about its encoding. Markup is ASCII in nearly every encoding, and says nothing. */

/** Bytes of ASCII kept on each side, since the letters around an accented one tell its language. */
const CONTEXT = 16;
const HIGH_BITS = 0x80808080 | 0;
const LINE_FEED = 0x0a;

function nextNonAscii(bytes: Uint8Array, view: DataView, from: number): number {
  let at = from;
  for (const last = bytes.length - 16; at <= last; at += 16) {
    const words =
      view.getInt32(at, true) |
      view.getInt32(at + 4, true) |
      view.getInt32(at + 8, true) |
      view.getInt32(at + 12, true);
    if ((words & HIGH_BITS) !== 0) break;
  }
  while (at < bytes.length && bytes[at] < 0x80) at++;
  return at;
}

/** None of these is ever part of a double-byte character, so a cut at one splits nothing. */
function endsText(byte: number): boolean {
  return byte < 0x20 || byte === 0x3c || byte === 0x3e || byte === 0x22;
}

/** The runs of text that hold non-ASCII bytes, a line each, up to `limit` bytes. The last may stop inside a character. */
export function sampleOf(bytes: Uint8Array, limit: number): Buffer {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const sample = Buffer.allocUnsafe(Math.min(limit, bytes.length));
  let size = 0;
  for (let at = 0; size < sample.length;) {
    const found = nextNonAscii(bytes, view, at);
    if (found === bytes.length) break;
    const earliest = Math.max(at, found - CONTEXT);
    for (at = found; at > earliest && !endsText(bytes[at - 1]);) at--;
    for (let ascii = 0; at < bytes.length && size < sample.length;) {
      const byte = bytes[at++];
      ascii = byte < 0x80 ? ascii + 1 : 0;
      const isOver = ascii > CONTEXT || endsText(byte);
      sample[size++] = isOver ? LINE_FEED : byte;
      if (isOver) break;
    }
  }
  return sample.subarray(0, size);
}
