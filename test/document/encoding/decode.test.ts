import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toUtf8 } from '../../../src/document/encoding/decode.js';
import { decode, parse } from '../../../src/index.js';
import { encodeAs, garble, LANGUAGES } from '../../support/languages.js';
import { describeWithShared, SHARED } from '../../support/needs.js';

const { japanese, russian, french } = LANGUAGES;
const MARKUP = `<style>${'.menu a:hover { color: #336699 }\n'.repeat(3000)}</style>`;
const latin1 = (text) => Buffer.from(text, 'latin1');
const choiceOf = (bytes, options = {}) => {
  const { name, source } = toUtf8(bytes, options).encoding;
  return `${name} ${source}`;
};
const html = (charset) => ({ contentType: `text/html; charset=${charset}` });

describeWithShared('public cases', () => {
  it("finds the declaration of each of html5lib's 82 documents", () => {
    const tests = ['tests1', 'tests2', 'test-yahoo-jp'].flatMap((name) => [
      ...readFileSync(`${SHARED}data/html5lib/encoding/${name}.dat`, 'latin1').matchAll(
        /#data\n([^]*?)\n#encoding\n(.*)/g,
      ),
    ]);
    expect(tests).toHaveLength(82);
    for (const [, data, label] of tests) {
      const { bom, meta, xml } = decode(latin1(data)).encoding.declared;
      const isDefault = label.toLowerCase() === 'windows-1252' && !data.includes('ISO-8859-1');
      expect(bom ?? meta ?? xml, data.slice(0, 200)).toBe(isDefault ? null : label.toLowerCase());
    }
  });

  it('reads each page of decode.json as Chromium does', () => {
    for (const test of JSON.parse(readFileSync(`${SHARED}cases/decode.json`, 'utf8'))) {
      const page = parse(Buffer.from(test.bytesBase64, 'base64'), { contentType: test.contentType });
      expect([page.encoding.name, page.get('p::text')], test.id).toEqual([test.wantEncoding, test.wantText]);
    }
  });
});

describe('the order of sources', () => {
  const xml = '<?xml version="1.0" encoding="koi8-u"?>';
  const late = `${MARKUP}<body><META HTTP-EQUIV=content-type CONTENT="text/html; CHARSET=iso-8859-5">`;
  const meta = '<meta charset=koi8-r>';
  const cyrillic = encodeAs('windows-1251', russian.text).toString('latin1');
  const fallback = { fallbackEncoding: 'ibm866' };

  it.each([
    ['gbk override', `\xef\xbb\xbf${meta}`, { encoding: 'gb2312', ...html('big5') }],
    ['utf-8 bom', `\xef\xbb\xbf${meta}`, html('big5')],
    ['big5 header', xml + meta, html('big5')],
    ['koi8-r meta', xml + meta + late, {}],
    ['iso-8859-5 meta', xml + late, {}],
    ['koi8-u xml', `${xml}\x1b$B$"\x1b(B`, fallback],
    ['iso-2022-jp escapes', '\x1b$B$"\x1b(B', fallback],
    ['utf-8 utf-8', 'caf\xc3\xa9', fallback],
    ['ibm866 fallback', cyrillic, fallback],
    ['windows-1251 guess', cyrillic, {}],
    ['utf-8 json', `["${meta}${cyrillic}"]`, { contentType: 'application/ld+json', trustBytes: false }],
    ['koi8-u xml', `${xml}<item><![CDATA[${meta}]]></item>`, { contentType: 'application/rss+xml' }],
    ['utf-8 utf-8', `Write ${meta} first.`, { contentType: 'text/plain' }],
    ['utf-8 utf-8', `${MARKUP}<script>"${meta}"</script><!-- ${meta} --><a title="${meta}">`, {}],
    ['utf-8 utf-8', '', {}],
  ])('%# gives %s', (choice, bytes, options) => {
    expect(choiceOf(latin1(bytes), options)).toBe(choice);
  });

  it('finds a later <meta> at any offset', () => {
    for (let offset = 1000; offset < 1050; offset++)
      expect(choiceOf(latin1('c'.repeat(offset) + meta))).toBe('koi8-r meta');
  });

  it.each(['utf-8', 'utf-16le', 'utf-16be'])('strips a %s BOM that matches the override', (name) => {
    expect(parse(encodeAs(name, '\ufeffé'), { encoding: name.slice(0, 6) }).source).toBe('é');
  });
});

describe('labels', () => {
  it.each(
    Object.entries({
      'us-ascii': 'windows-1252',
      'latin-1': 'windows-1252',
      utf_8: 'utf-8',
      cp932: 'shift_jis',
      EUC_KR: 'euc-kr',
      'win-1251': 'windows-1251',
      ISO8859_15: 'iso-8859-15',
      '"Shift JIS"': 'shift_jis',
      'x-user-defined': 'x-user-defined',
      'utf-88': null,
      constructor: null,
      '': null,
    }),
  )('takes %s for %s', (label, name) => {
    expect(decode(latin1('a'), `text/html; charset=${label}`).encoding.declared.header).toBe(name);
  });

  it.each([
    ['text/html; x="charset=gbk"', null],
    ['TEXT/HTML;CHARSET=GBK;charset=big5', 'gbk'],
    ['text/html; charset=gbk, text/html', 'gbk'],
    ['text/plain; charset=gbk, text/html; charset=big5', 'big5'],
  ])('parses the header %s as a MIME type', (header, name) => {
    expect(decode(latin1('a'), header).encoding.declared.header).toBe(name);
  });

  it('refuses an option that names no encoding', () => {
    expect(() => parse(latin1('a'), { fallbackEncoding: 'klingon' }).source).toThrow(/fallbackEncoding .*"klingon"/);
  });
});

describe('undeclared pages', () => {
  const cases = Object.entries(LANGUAGES).flatMap(([language, { encodings, text }]) =>
    encodings.map((name) => [language, name, text]),
  );

  it.each(cases)('reads %s in %s, after 100 KB of markup', (_, name, text) => {
    expect(parse(encodeAs(name, `${MARKUP}<p>${text}`)).get('p::text')).toBe(text);
  });

  it.each(['shift_jis', 'utf-8'])('reads %s in spite of a bad byte', (name) => {
    const page = parse(Buffer.concat([encodeAs(name, `<p>${japanese.text}</p>`), Buffer.of(0xff)]));
    expect(page.get('p::text')).toBe(japanese.text);
    expect(page.encoding.replacements).toBe(1);
  });

  it.each(['utf-16le', 'utf-16be'])('reads %s without a BOM', (name) => {
    expect(parse(encodeAs(name, `<p>${russian.text}`)).get('p::text')).toBe(russian.text);
  });

  it('warns when the bytes are too few to settle it, and only then', () => {
    expect(warningOf(latin1('<p>\xe8a</p>'))?.kind).toBe('doubt');
    expect(warningOf(encodeAs('koi8-r', russian.text))).toBeNull();
  });
});

function warningOf(bytes, options = {}) {
  const page = parse(bytes, options);
  page.get('p');
  return page.encodingWarning;
}

describe('a declaration that the bytes contradict', () => {
  it.each([
    ['iso-8859-1', 'utf-8', french.text],
    ['shift_jis', 'utf-8', japanese.text],
    ['utf-16', 'utf-8', french.text],
    ['utf-8', 'shift_jis', japanese.text],
    ['utf-8', 'iso-2022-jp', japanese.text],
    ['utf-8', 'windows-1252', french.text],
    ['utf-8', 'utf-16le', 'plain English'],
    ['iso-8859-1', 'windows-1251', russian.text],
    ['iso-8859-1', 'windows-1250', LANGUAGES.polish.text],
    ['windows-1251', 'koi8-r', russian.text],
    ['gbk', 'euc-kr', LANGUAGES.korean.text],
  ])('%s on %s is followed and reported without trustBytes, and set aside with it', (label, actual, text) => {
    const bytes = encodeAs(actual, `<p>${text}`);
    const asBrowser = { ...html(label), trustBytes: false };
    expect(parse(bytes, asBrowser).encoding).toMatchObject({ source: 'header', likely: actual });
    expect(warningOf(bytes, asBrowser)).toMatchObject({ kind: 'conflict', message: expect.stringContaining(actual) });
    const trusting = parse(bytes, { ...html(label), trustBytes: true });
    expect([trusting.get('p::text'), trusting.encoding.source]).toEqual([text, 'bytes']);
  });

  it('is not seen in a true one', () => {
    for (const { encodings, text } of Object.values(LANGUAGES))
      for (const name of [...encodings, 'utf-8', 'utf-16le'])
        expect(warningOf(encodeAs(name, `<p>${text}`), html(name)), name).toBeNull();
  });

  it('is not seen in UTF-8 with a few stray bytes', () => {
    const bytes = latin1('<p>baker\x92s caf\xc3\xa9');
    expect(warningOf(bytes, html('utf-8'))).toBeNull();
    expect(parse(bytes, { ...html('utf-8'), trustBytes: true }).source).toBe('<p>baker\ufffds café');
  });
});

describe('a label that is clearly wrong', () => {
  const western = ['Crème', '“Café” – 5 €', 'baker’s', 'Noël', '½ cup', 'è', 'Ø 12', 'Größe', french.text];

  it.each([
    ...['iso-8859-1', 'us-ascii', 'windows-1251', 'koi8-r'].map((label) => [label, 'utf-8', 'Crème']),
    ...western.map((text) => ['utf-8', 'windows-1252', text]),
    ['utf-8', 'windows-1251', 'Цена со скидкой'],
    ['utf-8', 'windows-1250', 'Łódź'],
  ])('%s on %s gives way to the bytes of %s', (label, actual, text) => {
    const xml = `<?xml version="1.0" encoding="${label}"?>`;
    for (const lead of ['', `<meta charset=${label}>`, xml]) {
      const options = lead === '' ? html(label) : {};
      const bytes = encodeAs(actual, `${lead}<p>${text}</p>`);
      const page = parse(bytes, options);
      expect([page.get('p::text'), page.encoding.name, page.encoding.source]).toEqual([text, actual, 'bytes']);
      expect(parse(bytes, { ...options, trustBytes: false }).get('p::text')).not.toBe(text);
    }
  });

  it('gives way in JSON and in decode() too', () => {
    expect(parse(latin1('["Crème"]'), { contentType: 'application/json' }).json()).toEqual(['Crème']);
    expect(decode(Buffer.from('Crème'), 'text/plain; charset=latin1').text).toBe('Crème');
  });

  it.each([
    ['iso-8859-2 bytes', '<meta charset=iso-8859-2>\xe8', html('utf-8')],
    ['ibm866 bytes', '\xe8', { ...html('utf-8'), fallbackEncoding: 'ibm866' }],
    ['utf-8 override', 'Cr\xe8me', { encoding: 'utf-8' }],
    ['windows-1252 override', 'Cr\xc3\xa8me', { encoding: 'latin1' }],
    ['utf-8 bom', '\xef\xbb\xbfCr\xe8me', {}],
    ['utf-8 header', `Cr\xe8me ${MARKUP} caf\xc3\xa9`, html('utf-8')],
    ['utf-8 header', 'Cr\xe8me \xef\xbf\xbd', html('utf-8')],
    ['windows-1252 header', 'plain', html('latin1')],
    ['windows-1252 header', 'Cr\xe8me caf\xc3\xa9', html('latin1')],
    ['gbk header', '\xc3\xa8', html('gbk')],
  ])('%# gives %s', (choice, bytes, options) => {
    expect(choiceOf(latin1(bytes), options)).toBe(choice);
  });

  const form = '<form><input name=a value="è"><input name=b value="&agrave;"><input name=q></form><a href="?è">';
  const url = 'https://a.test/';

  it('leaves the requests of a UTF-8 page as a browser makes them', () => {
    for (const trustBytes of ['auto', false]) {
      const page = parse(Buffer.from(form), { url, ...html('latin1'), trustBytes });
      expect(page.form().submit({ q: 'é' }).url).toBe(`${url}?a=%C3%A8&b=%E0&q=%E9`);
      expect(page.links()).toEqual([`${url}?%C3%A8`]);
    }
  });

  it('still sends UTF-8 to a site that declares it', () => {
    const page = parse(latin1(form), { url, ...html('utf-8') });
    expect(page.form().submit({ q: '東' }).url).toBe(`${url}?a=%C3%A8&b=%C3%A0&q=%E6%9D%B1`);
    expect(page.follow('?東').url).toBe(`${url}?%E6%9D%B1`);
  });
});

describe('the report', () => {
  it('is plain data', () => {
    const { encoding } = parse(Buffer.from('<meta charset=gbk>cafÃ©, itâ€™s \ufffd'), html('utf-8'));
    const declared = { bom: null, header: 'utf-8', meta: 'gbk', xml: null };
    const expected = {
      name: 'utf-8',
      source: 'header',
      declared,
      replacements: 1,
      mojibake: 2,
      likely: null,
      doubtful: false,
    };
    expect(encoding).toStrictEqual(expected);
    expect(JSON.parse(JSON.stringify(encoding))).toEqual(expected);
    expect(inspect(encoding)).toBe(inspect(expected));
  });

  it('leads to a warning for more than a handful of faults', () => {
    const kindFor = (text) => warningOf(Buffer.from(`${MARKUP}<p>${text}`), html('utf-8'))?.kind;
    expect([5, 6].map((times) => kindFor('a\ufffd '.repeat(times)))).toEqual([undefined, 'replacements']);
    for (const text of [french.text, russian.text, japanese.text, 'it’s '.repeat(6)])
      expect(kindFor(garble(text))).toBe('mojibake');
    expect(warningOf(latin1('<p>text'), html('iso-2022-kr'))?.message).toMatch(/no text was read/);
  });
});

it('leaves valid UTF-8 where it is', () => {
  const bytes = new TextEncoder().encode(`\ufeff<p>${japanese.text}`);
  const { utf8 } = toUtf8(bytes, {});
  expect(utf8.buffer).toBe(bytes.buffer);
  expect(utf8.byteOffset).toBe(3);
});

it('gives well-formed text for any bytes', () => {
  const label = fc.constantFrom(
    '',
    'utf-8',
    'utf-16',
    'latin1',
    'sjis',
    'gb18030',
    'iso-2022-jp',
    'hz-gb-2312',
    'x-user-defined',
  );
  const isSound = (bytes, charset, trustBytes) => {
    const { source, encoding } = parse(bytes, { ...html(charset), trustBytes });
    expect(source.isWellFormed()).toBe(true);
    expect(encoding.replacements).toBe(source.split('\ufffd').length - 1);
  };
  fc.assert(fc.property(fc.uint8Array({ maxLength: 60 }), label, fc.boolean(), isSound), { seed: 5, numRuns: 500 });
});

it.each([
  ['<p>It\x92s 20\xb0C', '<p>It’s 20°C'],
  ['<a>\xbb next</a>', '<a>» next</a>'],
  ['<td>10 \xb5g', '<td>10 µg'],
  ['<td>\xa0</td>'.repeat(50), '<td>\u00a0</td>'.repeat(50)],
])('reads an undeclared page with nothing but common signs as windows-1252: %#', (bytes, text) => {
  expect(decode(Buffer.from(bytes, 'latin1')).text).toBe(text);
});
