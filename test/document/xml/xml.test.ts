import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { Source } from '../../../src/document/tree/source.js';
import { parseXml } from '../../../src/document/xml/parser.js';
import { innerXml } from '../../../src/document/xml/serializer.js';

const rewrite = (xml) => innerXml(parseXml(Source.fromString(xml)), 0);

describe('parsing', () => {
  it.each([
    [
      'case and empty elements',
      '<A b="1" B=\'2\'><link>x</link><br/><p></p></A>',
      '<A b="1" B="2"><link>x</link><br/><p/></A>',
    ],
    [
      'CDATA, as part of the text around it',
      '<a>1<![CDATA[<b>&amp;]]><![CDATA[]]>2</a>',
      '<a>1&lt;b&gt;&amp;amp;2</a>',
    ],
    ['a blank line before the declaration', '\r\n <?xml version="1.0"?>\n<a/>\n', '<a/>'],
    ['missing question marks', '<?xml version="1.0"><?style x><a/>', '<?style x?><a/>'],
    [
      'comments and instructions',
      '<?xml-stylesheet href="a>b"?><!--<c>--><a/>',
      '<?xml-stylesheet href="a>b"?><!--<c>--><a/>',
    ],
    ['references', '<a>&lt;&#65;&#x1F600;&#150;&nbsp;&amp;lt;&#0;</a>', '<a>&lt;A😀\x96\xa0&amp;lt;\ufffd</a>'],
    [
      'bare ampersands',
      '<a b="?x&copy=1">?x&copy=1 & &notit;</a>',
      '<a b="?x&amp;copy=1">?x&amp;copy=1 &amp; &amp;notit;</a>',
    ],
    [
      'line ends and white space in attributes',
      '<a b="1\r\n2\t3&#10;">1\r\n2&#13;</a>',
      '<a b="1 2 3&#10;">1\n2&#13;</a>',
    ],
    ['a bare less-than sign', '<a>1 < 2 <3</a>', '<a>1 &lt; 2 &lt;3</a>'],
    ['unclosed elements and stray end tags', '<a><b><br>x</b></i>y</A><c>', '<a><b><br>x</br></b>y<c/></a>'],
    [
      'unquoted, empty and repeated attributes',
      '<a b=1 c d = "2" b="3" e=/x/><f/>',
      '<a b="1" c="" d="2" e="/x"/><f/>',
    ],
    ['names outside ASCII', '<товар цена="1"/>', '<товар цена="1"/>'],
    [
      'entities, which stay as written',
      `<!DOCTYPE a SYSTEM "a>.dtd" [<!-- it's ] --><!ENTITY lol "]>"><!ENTITY xxe SYSTEM "secret.txt">]><a>&lol;&xxe;</a>`,
      '<a>&amp;lol;&amp;xxe;</a>',
    ],
  ])('%s', (_what, xml, expected) => expect(rewrite(xml)).toBe(expected));

  it('reads anything, and writes what it reads back the same', () => {
    const parts = [
      '<a',
      '<b:c',
      '</a',
      '</b:c>',
      '>',
      '/>',
      ' d=',
      '"',
      "'",
      'x',
      ' ',
      '\r',
      '&',
      '&#9;',
      '<',
      '<!--',
      '-->',
      '<![CDATA[',
      ']]>',
      '<?p ',
      '?>',
      '<!DOCTYPE ',
      '[',
    ];
    const soup = fc
      .array(fc.constantFrom(...parts), { maxLength: 30, size: 'max' })
      .map((chosen) => `<r>${chosen.join('')}`);
    fc.assert(
      fc.property(soup, (xml) => rewrite(rewrite(xml)) === rewrite(xml)),
      { seed: 1, numRuns: 5000 },
    );
  });

  it('takes deep nesting, stray end tags and many attributes', () => {
    const count = 50_000;
    const attributes = Array.from({ length: count }, (_, index) => ` a${index}="1"`).join('');
    const written = rewrite(`<r${attributes}>${'<a>'.repeat(count)}x${'</b>'.repeat(count)}`);
    expect(written === `<r${attributes}>${'<a>'.repeat(count)}x${'</a>'.repeat(count)}</r>`).toBe(true);
  });
});

describe('queries', () => {
  const feed = parse(
    `<?xml version="1.0"?><?style sheet?><feed xmlns="urn:atom" xmlns:media="urn:media" xmlns:atom="urn:atom" xml:lang="en-GB">
    <entry id="e" class="Big"><title type="Text">Plain</title><media:title>Media</media:title><pubDate>today</pubDate>
    <atom:link href="/self"/><media:content media:url="/a" url="/b"/><!--note--><bare xmlns=""><in/></bare></entry></feed>`,
    { contentType: 'application/atom+xml' },
  );

  it.each([
    ['entry > title::text', 'Plain'],
    ['*|title::text', 'Plain|Media'],
    ['media|title::text', 'Media'],
    ['media\\:title::text', 'Media'],
    ['media:title::text', 'Media'],
    ['atom:link::attr(href)', '/self'],
    ['title:first-child::text, media:title:nth-child(2)::text', 'Plain|Media'],
    ['media|*:empty::attr(url)', '/b'],
    ['[media:url="/a"][media|url][*|url="/b"]::attr(media:url)', '/a'],
    ['pubDate::text', 'today'],
    ['pubdate, [TYPE], [type=text], .big, dc:creator', ''],
    ['#e.Big:lang(en)::attr(id)', 'e'],
    ['|in, |title', '<in/>'],
  ])('css %s', (query, expected) => expect(feed.getAll(query).join('|')).toBe(expected));

  it.each([
    ['/feed/entry/title/text()', 'Plain'],
    ['//media:title/text()', 'Media'],
    ['count(//media:*)', '2'],
    ['//pubDate/text() | //pubdate', 'today'],
    ['//media:content/@media:url', '/a'],
    ['//@media:*', '/a'],
    ['//*[local-name() = "title"]/text()', 'Plain|Media'],
    ['concat(name(//media:title), " ", namespace-uri(//media:title))', 'media:title urn:media'],
    [
      'concat(namespace-uri(//title), "/", namespace-uri(//in), "/", namespace-uri(//@media:url))',
      'urn:atom//urn:media',
    ],
    ['/feed/@*', 'en-GB'],
    ['//title/namespace::media', 'urn:media'],
    ['count(//in/namespace::*)', '2'],
    ['//comment()', '<!--note-->'],
    ['concat(name(/processing-instruction("style")), "=", /processing-instruction())', 'style=sheet'],
    ['count(//title[lang("en")])', '1'],
  ])('xpath %s', (query, expected) => expect(feed.xpath(query).getAll().join('|')).toBe(expected));

  it('still refuses a misspelt structural pseudo-class', () => {
    expect(() => feed.css('entry:frist-child')).toThrow(/unknown pseudo-class/);
  });
});
