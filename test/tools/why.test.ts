import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/document/page/page.js';
import { cssPaths } from '../../src/tools/why/css-steps.js';
import { languageOf } from '../../src/tools/why/explain.js';
import { queryUpTo } from '../../src/tools/why/steps.js';
import { QuerySurvey } from '../../src/tools/why/survey.js';
import { xpathPaths } from '../../src/tools/why/xpath-steps.js';

const SHOP = `<!doctype html><title>Shop</title>
<main id="Main"><h1 class="title big"><span>Blue kettle</span></h1>
<div class="card sale"><span class="product-price">12</span><b class="Sku">A1</b><i class="name_x7Yq2">n</i></div>
<table class="specs"><tr><th> Price
 </th><td>12</td></tr><tr><th>Net&nbsp;weight</th><td>1</td></tr></table>
<p class="intro">Text<div class="inner">x</div></p>
<ul><li>a</li></ul><ul><li>b</li></ul><img data-src="a.png"><meta itemprop="brand" content="Acme">
<input type="text" name="user_name"><span id="stock"></span></main>
<footer><a class="next" href="/2">next</a></footer>
<template><div><template><p class="deep">t</p></template></div></template>
<!-- <div class="retired">c</div> -->
<script>const html = "\\u003cdiv class=\\"lazy\\"\\u003ex\\u003c\\/div\\u003e"; node.classList.add('reviews');</script>
<iframe srcdoc="<p class=framed>f</p>"></iframe><textarea><p class="typed">t</p></textarea>`;

function why(query, html = SHOP, options = {}) {
  const survey = new QuerySurvey(languageOf(query), query);
  survey.add(parse(html, options), 'page');
  const stop = survey.report.paths.flat().find(({ stopsOn }) => stopsOn.length > 0);
  const hints = stop?.hints ?? [];
  return { ...survey.report, stop: stop?.step, hints, said: hints.map(({ message }) => message).join('\n') };
}

describe('why a query finds nothing', () => {
  it.each([
    ['//th[. = "Cost"]/../td', 'What was found so far reads "Price", "Net\\u00a0weight".'],
    ['th:contains("Cost")', 'What was found so far reads "Price", "Net\\u00a0weight".'],
    ['input[type=checkbox]', 'What was found so far has the type "text".'],
  ])('lists what the page has where nothing is like the text in %s', (query, message) => {
    expect(why(query).said).toContain(message);
  });

  it('lists only the first few of many texts', () => {
    const html = Array.from({ length: 20 }, (_, index) => `<li>${index}</li>`).join('');
    expect(why('//li[. = "none"]', html).said).toContain('reads "0", "1", "2", "3", "4", "5", "6", "7" and 12 more.');
  });

  it.each([
    ['.card .price::text', '.price', /similar class, "product-price"/, '.card .product-price::text'],
    ['.crad > span', '.crad', /similar class, "card"/, '.card > span'],
    ['b.sku', '.sku', /"Sku", and case matters/, 'b.Sku'],
    ['#main h1', '#main', /"Main", and case matters/, '#Main h1'],
    ['.name_a1B2c', '.name_a1B2c', /looks generated/, '[class*="name"]'],
    ['.stock', '.stock', /is an id here/, '#stock'],
    ['#intro', '#intro', /is a class here/, '.intro'],
    ['card span', 'card', /not a tag/, '.card span'],
    ['.card .sale', '.sale', /same element/, '.card.sale'],
    ['.card sale', 'sale', /same element/, '.card.sale'],
    ['div.product-price', '.product-price', /is a <span> here/, 'span.product-price'],
    ['table.specs > tr > td', '> tr', /parser inserted a <tbody>/, 'table.specs > tbody > tr > td'],
    ['main > td', '> td', /further down/, 'main td'],
    ['h1 + table', '+ table', /later sibling/, 'h1 ~ table'],
    ['p.intro div', 'div', /ends the paragraph/, 'p.intro + div'],
    ['h1::text', '::text', /inside child elements/, 'h1 ::text'],
    ['meta[itemprop]::text', '::text', /attribute "content"/, 'meta[itemprop]::attr(content)'],
    ['img::attr(src)', '::attr(src)', /"data-src"/, 'img::attr(data-src)'],
    ['footer::attr(href)', '::attr(href)', /inside this one/, 'footer ::attr(href)'],
    ['input[name=username]', '[name=username]', /"user_name"/, 'input[name="user_name"]'],
    ['[class="card"]', '[class="card"]', /whole class attribute/, '.card'],
    ['li:nth-child(0)', ':nth-child(0)', /count from 1/, 'li:nth-child(1)'],
    ['td:first-child', ':first-child', /every tag/, 'td:first-of-type'],
    ['//table/tr[1]/td', '/tr', /parser inserted a <tbody>/, '//table/tbody/tr[1]/td'],
    ['//div[@class="card"]/b', '[@class="card"]', /whole class/, '//div[has-class("card")]/b'],
    ['//b[contains(@class, "sku")]', '[contains(@class, "sku")]', /case matters/, '//b[has-class("Sku")]'],
    ['//th[. = "Price"]/../td', '[. = "Price"]', /white space/, '//th[normalize-space() = "Price"]/../td'],
    [
      '//th[text()="Net weight"]',
      '[text()="Net weight"]',
      /Net\\u00a0weight/,
      '//th[normalize-space() = "Net\xa0weight"]',
    ],
    ['//h1/text()', '/text()', /inside child elements/, '//h1//text()'],
    ['//img/@src', '/@src', /"data-src"/, '//img/@data-src'],
    ['//li[2]', '[2]', /within each parent/, '(//li)[2]'],
    ['main/h1', 'main', /top of the page/, '//main/h1'],
    ['normalize-space((//table/tr)[1]/th)', '/tr', /<tbody>/, '//table/tbody/tr'],
  ])('mends %s', (query, stop, cause, fix) => {
    const result = why(query);
    expect(result).toMatchObject({ pagesMatched: 0, stop });
    expect(result.hints[0]).toMatchObject({ message: expect.stringMatching(cause), fix });
  });

  it.each([
    ['p.deep', /inside a <template>/],
    ['main .retired', /inside a comment/],
    ['//div[@class="retired"]', /inside a comment/],
    ['div.lazy', /inside a <script>/],
    ['.reviews', /script mentions "reviews"/],
    ['.framed', /srcdoc/],
    ['.typed', /looks like markup/],
    ['main a.next', /a is on the page, but elsewhere: at html > body > footer > a.next/],
    ['a:hover', /needs a user/],
    ['#stock::text', /is empty/],
    ['a::attr(title)', /has only class, href/],
    ['li:nth-child(7)', /at that position/],
  ])('names the cause for %s', (query, cause) => {
    expect(why(query).said).toMatch(cause);
  });

  it("doesn't blame the parser for a tbody that the source has", () => {
    expect(why('table > tr', '<table><tbody><tr><td>1</table>').said).toMatch(/^The rows are in a <tbody>/);
  });

  it('tells of rows that the parser dropped, of JSON, and of a page that scripts build', () => {
    expect(why('tr td', '<tr><td>1</td></tr>').said).toMatch(/drops them outside a <table>/);
    expect(why('.price', '{"price": 1}').said).toMatch(/page\.json\(\)/);
    expect(why('.price', '<div id=app></div><script id=__NEXT_DATA__>{}</script>').said).toMatch(
      /builds it[^]*nextData/,
    );
  });

  it('minds case and prefixes in XML', () => {
    const feed = '<rss xmlns:dc="urn:dc"><item><pubDate>1</pubDate><dc:creator>a</dc:creator></item></rss>';
    expect(why('//item/pubdate', feed).hints[0].fix).toBe('//item/pubDate');
    expect(why('//item/creator', feed).hints[0].fix).toBe('//item/dc:creator');
    expect(why('item dc:creater', feed).stop).toBe('dc:creater');
  });

  it('guesses nothing where nothing is alike', () => {
    expect(why('.zzzzzz')).toMatchObject({ stop: '.zzzzzz', hints: [] });
  });

  it('follows each selector of a list, and notes a blank first match', () => {
    const { paths, pagesMatched } = why('h1, .card .zzz');
    expect(pagesMatched).toBe(1);
    expect(paths.map((steps) => steps.map(({ matches }) => matches))).toEqual([[1], [1, 0]]);
    expect(why('p::text', '<p>\n<b>1</b>2</p>').blankOn).toEqual(['page']);
  });
});

describe('cutting a query into steps', () => {
  const joined = (...parts) =>
    fc.array(fc.tuple(...parts.map((each) => fc.constantFrom(...each))), { minLength: 1, maxLength: 4 });

  function expectStepsToRun(language, paths, query) {
    const page = parse(SHOP);
    for (const path of paths) {
      let previous = '';
      for (const step of path) {
        const upTo = queryUpTo(step);
        expect(() => page[language](upTo), upTo).not.toThrow();
        // Each step adds to the one before it, and is cut from the query itself.
        expect(upTo).toContain(previous);
        expect(upTo.length).toBeGreaterThan(previous.length);
        expect(query).toContain(upTo + step.after);
        previous = upTo;
      }
    }
    expect(queryUpTo(paths[0].at(-1))).toBe(query.trim());
  }

  it('gives valid selectors, of which the last is the whole', () => {
    const compounds = joined(
      [' ', '>', ' + ', '~', '/* , */ '],
      ['a', '*', '*|a', '.md\\:x', '#\\31 0', '[a="],"]', '[*|href]', "[a='b' i]", '&'],
      ['', ':not(a, [b=")"])', ':has(> a)', ':nth-child(2n + 1 of .a)', ':is(,)', '.b', '/**/.c'],
    );
    fc.assert(
      fc.property(compounds, fc.constantFrom('', '::text', ' ::attr(x:y)'), (parts, target) => {
        const query = `p${parts.flat().join('')}${target}`;
        expectStepsToRun('css', cssPaths(query, false), query);
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  it('gives valid expressions, of which the last is the whole', () => {
    const steps = joined(
      ['/', '//', ' / '],
      [
        'div',
        '*',
        '@*',
        '@id',
        'text()',
        'following-sibling :: or',
        'attribute::a',
        'node( )',
        'processing-instruction("a")',
      ],
      ['', '[1]', '[a[b]/c = "]"]', '[last()][. * 2]', '/..'],
    );
    fc.assert(
      fc.property(fc.constantFrom('', '.', '(//a)[1]', '(a | b)', 'id("x")'), steps, (start, parts) => {
        const query = start + parts.flat().join('');
        expectStepsToRun('xpath', xpathPaths(query), query);
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  it('finds the paths among operators and calls', () => {
    const paths = xpathPaths('concat(//a/@b, "x", -count(div) * 2 div p) = * or (/) | //c');
    expect(paths.map((path) => queryUpTo(path.at(-1)))).toEqual(['//a/@b', 'div', 'p', '*', '/', '//c']);
  });
});
