import { expect, it } from 'vitest';
import { parse } from '../../../src/index.js';
import { encodeAs } from '../../support/languages.js';

const CLEAN = `<!doctype html>\n<html>\n<head><meta charset="utf-8"><title>Café</title></head>\n<body>
<ul><li title="two\nlines">Crème\nbrûlée</li><li>駅 📚</li></ul><pre>\na\nb</pre></body></html>\n`;

const itemsOf = (bytes) => parse(bytes).getAll('title::text, li::text, li::attr(title), pre');

it.each(
  Object.entries({
    CRLF: Buffer.from(CLEAN.replaceAll('\n', '\r\n')),
    'a BOM': Buffer.from(`\ufeff${CLEAN}`),
    'UTF-16LE and CRLF': encodeAs('utf-16le', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`),
    'UTF-16BE': encodeAs('utf-16be', `\ufeff${CLEAN}`),
    'UTF-16 and no BOM': encodeAs('utf-16le', CLEAN),
    'upper-case tags': Buffer.from(CLEAN.replaceAll(/<[!/]?\w+| \w+=/g, (name) => name.toUpperCase())),
  }),
)('gives the same items from a file saved with %s', (_, bytes) => {
  expect(itemsOf(bytes)).toEqual(itemsOf(Buffer.from(CLEAN)));
  expect(itemsOf(bytes)).toContain('Crème\nbrûlée');
});

it.each(['\ufeff', ''])('warns of UTF-32, which no browser reads, with the BOM %j', (bom) => {
  const little = Buffer.from(Uint32Array.from(`${bom}<p>Café</p>`, (char) => char.codePointAt(0)).buffer);
  for (const bytes of [little, Buffer.from(little).swap32()]) {
    const page = parse(bytes, { contentType: 'text/html; charset=utf-8' });
    expect(page.encoding.doubtful).toBe(true);
    expect(page.encodingWarning).not.toBeNull();
  }
});
