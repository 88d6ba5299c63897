/** The lines of a robots.txt file, as people write and save them. */

/** RFC 9309, 2.5: at least 500 KiB must be read. */
export const ROBOTS_MAX_BYTES: number = 500 * 1024;

export type Field = 'agent' | 'allow' | 'disallow' | 'delay' | 'sitemap';

/** By name, without spaces, hyphens and underscores. A misspelt Disallow still says "keep out". */
const FIELDS: ReadonlyMap<string, Field> = new Map([
  ['useragent', 'agent'],
  ['allow', 'allow'],
  ...['disallow', 'dissallow', 'disalow', 'dissalow', 'diasllow'].map((name) => [name, 'disallow'] as const),
  ['crawldelay', 'delay'],
  ['sitemap', 'sitemap'],
]);

/** A name, then a colon or only white space. */
const NAME = /^((?:user|crawl|site)[ _-]?[a-z]+|[a-z]+)(?:[ \t]*:|[ \t])/i;
/** The UTF-8 of byte order marks, no-break spaces and zero-width spaces, which come with pasted text. */
const INVISIBLE = /\xef\xbb\xbf|\xc2\xa0|\xe2\x80\x8b/g;

/** The file as UTF-8, one character per byte, so that bytes in any other encoding survive. */
function toByteString(file: string | Uint8Array): string {
  const bytes = typeof file === 'string' ? Buffer.from(file) : Buffer.from(file.buffer, file.byteOffset, file.length);
  const read = bytes.subarray(0, ROBOTS_MAX_BYTES);
  const mark = read.toString('hex', 0, 2);
  const utf16 = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : undefined;
  const text = (utf16 === undefined ? read : Buffer.from(new TextDecoder(utf16).decode(read))).toString('latin1');
  const next = bytes.at(ROBOTS_MAX_BYTES);
  if (next === undefined || next === 0x0a || next === 0x0d) return text;
  // Half a rule is another rule: "Allow: /" is the start of many.
  return text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'), 0));
}

/** `trim()` would also take the byte A0, which ends the UTF-8 of "à". */
function trimmed(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= 0x20) start++;
  while (start < end && text.charCodeAt(end - 1) <= 0x20) end--;
  return text.slice(start, end);
}

/** Each value holds one character per byte. */
export function* readRecords(file: string | Uint8Array): Generator<[field: Field, value: string]> {
  for (const written of toByteString(file).split(/[\r\n]+/)) {
    const line = trimmed(written.split('#', 1)[0].replaceAll(INVISIBLE, ' '));
    const name = NAME.exec(line);
    if (name === null) continue;
    const field = FIELDS.get(name[1].toLowerCase().replace(/[ _-]/, ''));
    if (field !== undefined) yield [field, trimmed(line.slice(name[0].length))];
  }
}
