import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseLooseJson } from '../../../src/document/page/embedded/loose-json.js';
import { parse } from '../../../src/document/page/page.js';
import { parseJson } from '../../../src/util/json.js';
import cases from './cases/embedded.json' with { type: 'json' };

const url = 'https://example.com/p/1';
const withBlocks = (...blocks) =>
  parse(blocks.map((block) => `<script type="application/ld+json">${block}</script>`).join(''));

describe('jsonLd()', () => {
  it.each(cases)('$id: $kind', ({ html, wantJsonLd }) => {
    expect(parse(html).jsonLd()).toEqual(wantJsonLd);
  });

  it.each([
    '{"a":"x"};',
    '<!-- {"a":"x"} -->',
    '<!--\n{"a":"x"}\n//-->',
    '<!-- [old] {"a":"y"} -->{"a":"x"}<!-- end -->',
    '<![CDATA[[{"a":"x"}]]]>',
    '//<![CDATA[{"a":"x"}//]]>',
    '<!--//--><![CDATA[//><!--\n{"a":"x"}\n//--><!]]>',
    '\ufeff\u00a0{ /* "why" */ "a": "x", // it\'s "so"\n }',
    '// note\r{"a":"x"}',
    '[[{"a":"x",}], null, 7,]',
    '{&#34;a&#34;:&#34;x&#34;,}',
    '{"a":"\\x78"}',
  ])('reads %j', (block) => {
    const page = withBlocks(block);
    expect([page.jsonLd(), page.brokenJsonLd]).toEqual([[{ a: 'x' }], 0]);
  });

  it('reads several values in one block', () => {
    expect(withBlocks('{"n":1}{"n":2},\n{"n":3};[{"n":4}]').jsonLd()).toEqual([1, 2, 3, 4].map((n) => ({ n })));
  });

  it('changes nothing inside strings but what JSON forbids', () => {
    const block = String.raw`{"a":"//b /*c*/ <!--d--> ]]> ;,] \"e\\", "f":"it\'s C:\docs\user \u00e9",}`;
    expect(withBlocks(block).jsonLd()).toEqual([{ a: '//b /*c*/ <!--d--> ]]> ;,] "e\\', f: "it's C:\\docs\\user é" }]);
  });

  it('gives any JSON value back unchanged from inside a wrapper', () => {
    const property = fc.property(
      fc.json({ stringUnit: fc.constantFrom(...'a"\\/*<!->],;x\n é'.split('')) }),
      (json) => {
        expect(parseLooseJson(`/*<![CDATA[*/ ${json}; //]]>`)).toEqual([parseJson(json)]);
      },
    );
    fc.assert(property, { seed: 4, numRuns: 500 });
  });

  it('counts broken blocks and keeps the others, without guessing', () => {
    const broken = [
      '{"a":1 2}',
      '{"a":1/**/2}',
      '{"a":"cut',
      '{"a":"9" pan"}',
      '{"a":alert(1)}',
      '{"a":1}}',
      '<!-- {"a": -->',
      '{"a":1}],[{"b":2}',
    ];
    const page = withBlocks('{"n":1}', ...broken, '', ' <!-- none --> ', '{"n":2}');
    expect(page.brokenJsonLdSeen).toBe(0);
    expect([page.jsonLd(), page.brokenJsonLd, page.brokenJsonLdSeen]).toEqual([
      [{ n: 1 }, { n: 2 }],
      broken.length,
      broken.length,
    ]);
  });

  it('keeps __proto__ as data', () => {
    const [object] = withBlocks('{"__proto__":{"polluted":1},}').jsonLd();
    expect([Object.keys(object), object.polluted]).toEqual([['__proto__'], undefined]);
  });

  it('takes the type in any case and with parameters, and no other type', () => {
    const html = ['Application/LD+JSON; charset=utf-8', 'application/json', ''].map(
      (type) => `<script type="${type}">{"a":1}</script>`,
    );
    expect(parse(html.join('')).jsonLd()).toEqual([{ a: 1 }]);
  });
});

describe('nextData()', () => {
  it('gives the data, null when there is none, and an error when it is broken', () => {
    expect(
      parse('<script id="__NEXT_DATA__" type="application/json">{"props":{"a":"\\u003c"}}</script>').nextData(),
    ).toEqual({ props: { a: '<' } });
    expect(parse('<div id="__NEXT_DATA__">{}</div>').nextData()).toBeNull();
    expect(() => parse('<script id=__NEXT_DATA__>{"props":', { url }).nextData()).toThrow(
      `The __NEXT_DATA__ of ${url} is not JSON`,
    );
  });
});

describe('metadata()', () => {
  it('gives the title, the canonical URL, Open Graph and Twitter', () => {
    const page = parse(
      `<svg><title>Icon</title></svg><title> Tea &amp;\n pots </title><link rel="Canonical alternate" href=" ../tea ">
      <meta name=Description content=" Hot "><meta property=og:image content=a.png><meta property=og:image content=b.png>
      <meta name="og:image:width" content=4><meta property="og:title twitter:title" name=og:title content=Tea><meta name=__proto__ content=x>`,
      { url },
    );
    const { meta, ...rest } = page.metadata();
    expect(rest).toEqual({
      title: 'Tea & pots',
      description: 'Hot',
      canonical: 'https://example.com/tea',
      openGraph: { image: 'a.png', 'image:width': '4', title: 'Tea' },
      twitter: { title: 'Tea' },
      microdata: [],
    });
    expect([meta['og:image'], meta['og:title'], Object.keys(meta).at(-1)]).toEqual([
      ['a.png', 'b.png'],
      ['Tea'],
      '__proto__',
    ]);
  });

  it('gives nulls and empty values for a bare page', () => {
    expect(parse('').metadata()).toEqual({
      title: null,
      description: null,
      canonical: null,
      openGraph: {},
      twitter: {},
      meta: {},
      microdata: [],
    });
  });

  const itemsOf = (html) => parse(html, { url }).metadata().microdata;

  it('reads microdata, with each kind of value', () => {
    const html = `<p id=shared><span itemprop=brand>Acme</span></p>
      <div itemscope itemtype="https://schema.org/Product x" itemid="#tea" itemref="shared shared gone">
        <h1 itemprop="name title"> Tea <b itemprop=size>pot</b><script>x</script></h1><img itemprop=image src=a.png><a itemprop=image href=/b.png></a>
        <div itemprop=offers itemscope><span itemprop=price content=2.50>£2.50</span><time itemprop=from datetime=2024-01-01>New Year</time>
          <data itemprop=sku value=7>Seven</data><meta itemprop=__proto__ content=x></div>
        <div itemscope><i itemprop=name>Apart</i></div>
      </div>`;
    const offer = { type: [], properties: { price: ['2.50'], from: ['2024-01-01'], sku: ['7'], ['__proto__']: ['x'] } };
    expect(itemsOf(html)).toEqual([
      {
        type: ['https://schema.org/Product', 'x'],
        id: `${url}#tea`,
        properties: {
          brand: ['Acme'],
          name: ['Tea pot'],
          title: ['Tea pot'],
          size: ['pot'],
          image: ['https://example.com/p/a.png', 'https://example.com/b.png'],
          offers: [offer],
        },
      },
      { type: [], properties: { name: ['Apart'] } },
    ]);
  });

  it('keeps an item that claims to be the property of nothing', () => {
    expect(itemsOf('<main itemprop=mainEntity itemscope><b itemprop=name>Tea</b>')).toEqual([
      { type: [], properties: { name: ['Tea'] } },
    ]);
  });

  it('cuts an itemref cycle, so that the result can be written as JSON', () => {
    const html = `<p itemscope itemref=a></p><p id=a itemprop=a itemscope itemref="b a"></p><p id=b itemprop=b itemscope itemref=a></p>`;
    expect(itemsOf(html)).toEqual([
      { type: [], properties: { a: [{ type: [], properties: { b: [{ type: [], properties: {} }] } }] } },
    ]);
  });
});
