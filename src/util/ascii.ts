const NON_ASCII = /[^\0-\x7f]/;

/** Lower-cases A to Z alone, as the web's standards do: `toLowerCase()` would turn the Kelvin sign into "k". */
export function asciiLowerCase(text: string): string {
  return NON_ASCII.test(text) ? text.replaceAll(/[A-Z]+/g, (run) => run.toLowerCase()) : text.toLowerCase();
}

/** Tab, line feed, form feed, carriage return or space. */
export function isWhitespace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d || code === 0x0c;
}

export function isAsciiLetter(code: number): boolean {
  return (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
}

export function isAsciiDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

export function trimAscii(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isWhitespace(text.charCodeAt(start))) start++;
  while (end > start && isWhitespace(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Splits on ASCII white space, with no empty parts. */
export function words(text: string): string[] {
  return text.match(/[^\t\n\f\r ]+/g) ?? [];
}

/** Whether the bytes at `at` spell `lowerCase`, an ASCII word, in any case. */
export function spellsAt(bytes: Uint8Array, at: number, lowerCase: string): boolean {
  if (at + lowerCase.length > bytes.length) return false;
  for (let i = 0; i < lowerCase.length; i++) {
    const byte = bytes[at + i];
    if ((isAsciiLetter(byte) ? byte | 0x20 : byte) !== lowerCase.charCodeAt(i)) return false;
  }
  return true;
}
