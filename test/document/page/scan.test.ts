import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { searchTree } from '../../../src/document/page/content.js';
import { JSON_LD_BLOCKS } from '../../../src/document/page/embedded/json-ld.js';
import { parse } from '../../../src/document/page/page.js';
import { metaRefreshOf } from '../../../src/document/page/refresh.js';
import { scan } from '../../../src/document/page/scan.js';
import { Name } from '../../../src/document/tree/known-names.js';
import { describeWithShared } from '../../support/needs.js';
import { realPages } from '../../support/real-pages.js';

const SEED = Number(process.env.SEED ?? 4);
const RUNS = Number(process.env.RUNS ?? 6000);

const SEARCHES = [
  JSON_LD_BLOCKS,
  { name: Name.Base, read: (attribute) => attribute('href') },
  { name: Name.Meta, read: (attribute) => attribute('content') },
];

/** `#` becomes a number that no other piece of the page has. */
// prettier-ignore
const WANTED = [
  '<script type="application/ld+json">{"n":#}</script>', '<SCRIPT TYPE=" Application/LD&plus;JSON ">{"n":#,"a":"&amp;\r\n\0"}</SCRIPT >',
  '<script type=application/ld+json>', '<script type=application/ld+json />', '<script type=module type=application/ld+json>#</script>',
  '<script type=application/ld+json><!--<script>#</script>--></script>', '<script id=__NEXT_DATA__>{"n":#}</script>',
  '<base href=#>', '<meta content=#>',
];
// prettier-ignore
const PLAIN = [
  '<!--', '-->', '<!-- # -->', '<![CDATA[', ']]>', '<?x ', '>', 'text', ' ', '\0', '<p title="', '">', '<!doctype html>', '</script>',
  '<script>', '<svg><title>#</title><path/><style>a{}</style></svg>', '<math><mi>x</mi></math>', '<svg/>', '<template><col>',
  '<selectedcontent>', '<frameset>', '<font color=red>', '<annotation-xml encoding=text/html>', '<table><tr><td>', '<br>', '</br>',
];
const TAGS =
  `textarea title style xmp iframe noembed noframes noscript template template svg svg math g desc foreignObject mi
  table table tr td caption colgroup select option div p b a span head body html form`.split(/\s+/);

const trickyPage = fc
  .array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...WANTED), weight: 30 },
      { arbitrary: fc.constantFrom(...PLAIN), weight: 20 },
      { arbitrary: fc.constantFrom(...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`])), weight: 60 },
      { arbitrary: fc.constant('<plaintext>'), weight: 1 },
    ),
    { maxLength: 18, size: 'max' },
  )
  .map((pieces) => pieces.map((piece, index) => piece.replaceAll('#', String(index))).join(''));

describe('finding elements with no tree', () => {
  it('agrees with the tree on generated markup, and seldom needs it', () => {
    let answered = 0;
    const agrees = fc.property(trickyPage, fc.boolean(), (html, scripting) => {
      const { content, tree } = parse(html, { scripting });
      const scans = SEARCHES.map((search) => scan(content.source, search, scripting));
      SEARCHES.forEach((search, index) =>
        expect(scans[index] ?? searchTree(tree, search)).toEqual(searchTree(tree, search)),
      );
      if (scans[0] !== null) answered++;
    });
    fc.assert(agrees, { seed: SEED, numRuns: RUNS });
    expect(answered).toBeGreaterThan(RUNS / 2);
  });

  const block = (n) => `<script type="application/ld+json">{"n":${n}}</script>`;

  it.each([
    ['a comment', `<!-- ${block(0)} -->`],
    ['a textarea', `<textarea>${block(0)}</textarea>`],
    ['a title', `<title>${block(0)}</title>`],
    ['nested templates', `<template><template></template>${block(0)}</template>`],
    ['an attribute', `<p title='${block(0)}'>`],
    ['an escaped script', `<script><!-- document.write('${block(0)}') --></script>`],
    ['CDATA in SVG', `<svg><title>icon</title><style><![CDATA[ ${block(0)} ]]></style></svg>`],
  ])('passes over a block in %s', (_, decoy) => {
    const page = parse(`${decoy}${block(1)}<script id="__NEXT_DATA__">{"page":"/"}</script>`);
    expect([page.jsonLd(), page.nextData()]).toEqual([[{ n: 1 }], { page: '/' }]);
    expect(page.content.treeSoFar).toBeUndefined();
  });

  it.each([
    ['foster parenting', `<table><tr><td>${block(2)}</td><div>${block(1)}</div></table>`, [1, 2]],
    ['an SVG that an outer tag closes', `<div><svg></div><textarea>${block(0)}</textarea>${block(1)}`, [1]],
    ['an SVG that stays open', `<svg></div><textarea>${block(1)}</textarea>`, [1]],
    ['a frameset', `<p>${block(0)}<frameset>`, []],
  ])('asks the tree about %s', (_, html, numbers) => {
    expect(parse(html).jsonLd()).toEqual(numbers.map((n) => ({ n })));
  });

  it('finds a block after more attributes than one window of the kernel holds', () => {
    const page = parse(Buffer.from(`${'<i a=1 b=2 c=3>é</i>'.repeat(60_000)}${block(1)}`));
    expect(page.jsonLd()).toEqual([{ n: 1 }]);
    expect(page.content.treeSoFar).toBeUndefined();
  });
});

describeWithShared('finding elements with no tree, on real pages', () => {
  it('gives what the tree gives', () => {
    const { names, read } = realPages();
    const everyScript = { name: Name.Script, read: (attribute) => attribute('type') ?? '' };
    const neededTree = [];
    let objects = 0;
    for (const name of names) {
      const [lazy, parsed] = [parse(read(name)), parse(read(name))];
      const { tree } = parsed;
      expect([lazy.jsonLd(), lazy.nextData()], name).toEqual([parsed.jsonLd(), parsed.nextData()]);
      if (lazy.content.treeSoFar !== undefined) neededTree.push(name);
      expect(lazy.content.search(everyScript), name).toEqual(searchTree(tree, everyScript));
      objects += parsed.jsonLd().length;
    }
    expect(objects).toBeGreaterThan(10);
    expect(neededTree).toEqual([]);
  });
});

describe('a meta refresh', () => {
  const url = 'https://example.com/a/page';
  const meta = (content) => `<meta http-equiv="Refresh" content="${content}">`;

  it('gives the delay and the URL, by the base, with no tree', () => {
    const page = parse(`${meta('3.9; url=next#top')}<base href=/b/>`, { url });
    expect(metaRefreshOf(page)).toEqual({ url: 'https://example.com/b/next', delaySeconds: 3 });
    expect(page.content.treeSoFar).toBeUndefined();
  });

  it('is found in UTF-16, and when the tree is already built', () => {
    const page = parse(Buffer.from(`\ufeff<noscript>${meta('0;a')}</noscript>${meta('0;b')}`, 'utf16le'), { url });
    expect(page.css('meta')).toHaveLength(2);
    expect(metaRefreshOf(page)?.url).toBe('https://example.com/a/b');
  });

  it.each([
    `<noscript>${meta('0;url=x')}</noscript>`,
    `<noscript><img>${meta('0;url=x')}</noscript><svg></div>`,
    `<template>${meta('0;url=x')}</template>`,
    `<!-- ${meta('0;url=x')} -->`,
    meta('30') + meta('0;url=x'),
    meta('url=x'),
    meta('0;url=javascript:go()'),
  ])('is not found in %s', (html) => {
    expect(metaRefreshOf(parse(html, { url }))).toBeNull();
  });

  it('is not looked for in JSON', () => {
    expect(
      metaRefreshOf(parse(`"<meta http-equiv=refresh content=0;x>"`, { url, contentType: 'application/json' })),
    ).toBeNull();
  });

  it('leaves an ordinary page undecoded', () => {
    const page = parse(Buffer.from('<meta http-equiv="Content-Type" content="text/html"><p>A quick refresh'), { url });
    expect(metaRefreshOf(page)).toBeNull();
    expect(page.content.decodedSoFar).toBeUndefined();
  });
});
