import { isUtf8 } from 'node:buffer';
import { describe, expect, it } from 'vitest';
import { screenUtf8 } from '../../../src/document/encoding/screen.js';
import { parse } from '../../../src/document/page/page.js';

const BLOCK = 196_608;
const OFFSETS = [0, 5000, ...[-5, -4, -3, -2, -1, 0, 1].map((near) => BLOCK + near), 3 * BLOCK];
const around = (at, bytes) =>
  Buffer.concat([Buffer.alloc(at, 'x'), Buffer.from(bytes), Buffer.alloc(3 * BLOCK - at, 'x')]);

describe("a crawl's check, which reads a page in blocks", () => {
  it.each([
    ['mojibake', 'Ã©tÃ© â€™ '.repeat(3)],
    ['replacements', '\ufffd'.repeat(6)],
  ])('finds %s wherever it lies', (kind, damage) => {
    const kindAt = (at) => {
      const page = parse(around(at, damage), { contentType: 'text/html; charset=utf-8', status: 200 });
      return page.source && page.encodingWarning?.kind;
    };
    expect(OFFSETS.map(kindAt)).toEqual(OFFSETS.map(() => kind));
  });

  it('tells valid UTF-8 from invalid, across the end of a block too', () => {
    for (const bytes of [
      'é',
      '日本',
      '😀😀',
      [0xe2, 0x80],
      [0xc3],
      [0x80],
      [0xf0, 0x9f, 0x98, 0x80, 0x80, 0x80],
      [0xed, 0xa0, 0x80],
    ]) {
      const pages = OFFSETS.map((at) => around(at, bytes));
      expect(pages.map(screenUtf8)).toEqual(pages.map((page) => (isUtf8(page) ? 'sound' : 'invalid')));
    }
  });
});
