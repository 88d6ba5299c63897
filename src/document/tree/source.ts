import { isAscii, isUtf8, transcode } from 'node:buffer';
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { TextForm } from './layout.js';

/** Most values with a character reference are URLs that have only `&amp;`. */
const OTHER_AMPERSAND = /&(?!amp;)/;
const LONE_SURROGATE = /(\p{Surrogate})/u;

/** Up to this length, a string is built faster here than by a call into Node. */
const SHORT_STRING = 24;
/** From this length on, text that isn't ASCII is decoded up to four times as fast by way of UTF-16. */
const LONG_STRING = 1024;
const CODES_BY_LENGTH = Array.from({ length: SHORT_STRING + 1 }, (_, length) => Array.from({ length }, () => 0));

/** A short range as a string, or `null` unless it is ASCII with no reference, carriage return or NUL. */
function shortLiteral(bytes: Buffer, start: number, end: number): string | null {
  if (end - start > SHORT_STRING) return null;
  const codes = CODES_BY_LENGTH[end - start];
  for (let i = 0; i < codes.length; i++) {
    const byte = bytes[start + i];
    if (byte >= 0x80 || byte === 0x26 || byte === 0x0d || byte === 0) return null;
    codes[i] = byte;
  }
  return String.fromCharCode.apply(null, codes);
}

export function decodeUtf8(bytes: Buffer, start: number, end: number): string {
  if (end - start < LONG_STRING) return bytes.toString(undefined, start, end);
  const range = bytes.subarray(start, end);
  if (isAscii(range)) return range.toString('latin1');
  return isUtf8(range) ? transcode(range, 'utf8', 'utf16le').toString('utf16le') : range.toString();
}

/** The characters of a range that is known to be ASCII, exactly as written. */
export function readAscii(bytes: Buffer, start: number, end: number): string {
  // What `toString('latin1')` calls, after it has looked the encoding up.
  return (bytes as Buffer & { latin1Slice(start: number, end: number): string }).latin1Slice(start, end);
}

/** HTML: "preprocessing the input stream", and the U+FFFD that most states put for a NUL. */
function normalize(text: string): string {
  const lines = text.includes('\r') ? text.replaceAll(/\r\n?/g, '\n') : text;
  return lines.includes('\0') ? lines.replaceAll('\0', '\ufffd') : lines;
}

function encodeSurrogate(code: number): Buffer {
  return Buffer.of(0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f));
}

/**
 * The UTF-8 bytes that a tree points into. Each string is decoded from its own range, because a slice of a
 * page-sized string would keep the whole page alive.
 */
export class Source {
  protected constructor(
    readonly bytes: Buffer,
    /** A JavaScript string can hold half a surrogate pair. A browser keeps it, so it is stored as WTF-8. */
    readonly hasLoneSurrogates: boolean,
  ) {}

  /** Uses `bytes`, which must be valid UTF-8, without copying them. */
  static fromUtf8(bytes: Uint8Array): Source {
    return new Source(
      Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
      false,
    );
  }

  static fromString(text: string): Source {
    if (text.isWellFormed()) return new Source(Buffer.from(text), false);
    const parts = text
      .split(LONE_SURROGATE)
      .map((part, index) => (index % 2 === 0 ? Buffer.from(part) : encodeSurrogate(part.charCodeAt(0))));
    return new Source(Buffer.concat(parts), true);
  }

  /** The characters of a range, exactly as written. */
  slice(start: number, end: number): string {
    return this.hasLoneSurrogates ? this.sliceWithSurrogates(start, end) : decodeUtf8(this.bytes, start, end);
  }

  text(start: number, end: number, form: TextForm): string {
    const literal = shortLiteral(this.bytes, start, end);
    if (literal !== null) return literal;
    const text = normalize(this.slice(start, end));
    return form === TextForm.Escaped && text.includes('&') ? decodeHTML(text) : text;
  }

  attributeValue(start: number, end: number): string {
    const literal = shortLiteral(this.bytes, start, end);
    if (literal !== null) return literal;
    const text = normalize(this.slice(start, end));
    if (!text.includes('&')) return text;
    return OTHER_AMPERSAND.test(text) ? decodeHTMLAttribute(text) : text.replaceAll('&amp;', '&');
  }

  private sliceWithSurrogates(start: number, end: number): string {
    const { bytes } = this;
    let text = '';
    let from = start;
    for (let at = start; at < end; at++) {
      if (bytes[at] !== 0xed || bytes[at + 1] < 0xa0) continue;
      const surrogate = 0xd000 | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f);
      text += bytes.toString(undefined, from, at) + String.fromCharCode(surrogate);
      from = at + 3;
    }
    return text + bytes.toString(undefined, from, end);
  }
}
