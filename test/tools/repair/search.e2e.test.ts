/** Which selector a repair chooses, and when it refuses. */
import { describe, expect, it } from 'vitest';
import { each, product, redesign } from './redesigns.js';

const PRICE = `{ price: page.get('.price::text') }`;
const plain = ({ price }) => `<b class="price">$${price}</b>`;

async function repairPrice(before, after, size = 15, item = PRICE) {
  return (await redesign({ size, item, pages: [before, after] })).repair();
}

describe('decoys', () => {
  it('takes the price, and not a list price that equals it on two pages of three', async () => {
    const { outcomes, fields } = await repairPrice(
      plain,
      (p) => `<i class="a">$${p.listPrice}</i><i class="b">$${p.price}</i>`,
    );
    expect(outcomes).toEqual({ '.price::text': '.b::text' });
    expect(fields.find(({ name }) => name === 'price')).toMatchObject({ compared: 15, agree: 12, unit: 'page' });
  });

  it('passes over a former price, although it has every old value', async () => {
    const after = (p) => `<s>$${product(p.id).price}</s><i class="b">$${p.price}</i>`;
    expect((await repairPrice(plain, after)).outcomes).toEqual({ '.price::text': '.b::text' });
  });

  it.each([
    ['was there before', (p) => `${plain(p)}<i class="x">$${p.listPrice}</i>`, 'dropped'],
    ['is new', plain, 'ambiguous'],
  ])('leaves a dropped price alone when a list price that %s remains', async (_, before, status) => {
    expect((await repairPrice(before, (p) => `<i class="y">$${p.listPrice}</i>`, 30)).outcomes).toEqual({
      '.price::text': status,
    });
  });

  it("doesn't take a list price for a dropped price in whose place it stands", async () => {
    const { outcomes } = await repairPrice(plain, (p) => `<b class="y">$${p.listPrice}</b>`, 30);
    expect(outcomes).toEqual({ '.price::text': 'ambiguous' });
  });

  it('passes over the lowest price of the last month', async () => {
    const after = (p) =>
      `<p>Lowest in 30 days: <i class="a">$${product(p.id).price}</i></p><i class="b">$${p.price}</i>`;
    expect((await repairPrice(plain, after)).outcomes).toEqual({ '.price::text': '.b::text' });
  });

  it.each([
    ['a struck price', '.price', (p) => `<del>${plain({ price: 500 })}</del><ins>${plain(p)}</ins>`],
    ["another product's price", '.x', (p) => `<i>$${p.price}</i><div class="related">${plain({ price: 500 })}</div>`],
  ])('leaves no selector that finds %s on a few pages', async (_, old, rare) => {
    const site = await redesign({
      size: 16,
      item: `{ price: page.get('${old}::text') }`,
      pages: [
        (p) => `<b class="price x">$${p.price}</b>`,
        (p) => `<main>${p.id % 7 === 0 ? rare(p) : plain(p)}</main>`,
      ],
    });
    expect((await site.repair('--write')).status).toBe(0);
    const prices = Array.from({ length: 16 }, (_, at) => `$${product(at + 1, 1).price}`);
    expect(new Set((await site.items()).map(({ price }) => price))).toEqual(new Set(prices));
  });

  it('looks again at a page outside the sample on which it passed over the old value', async () => {
    const sale = (p) => `<s class="y">$500</s><b class="deal">$${p.price}</b>`;
    const after = (p) => (p.id === 99 ? sale(p) : `<b class="y">$${p.price}</b>`);
    const { fields } = await repairPrice(plain, after, 200);
    expect(fields.find(({ name }) => name === 'price')).toMatchObject({ compared: 200, agree: 160 });
  });

  it("doesn't take the next product's name for a dropped one", async () => {
    const after = (p) => `<p class="product-name">${product(p.id + 1).name}</p>`;
    const { outcomes } = await repairPrice(
      (p) => `<h1 class="name">${p.name}</h1>`,
      after,
      15,
      `{ name: page.get('.name::text') }`,
    );
    expect(outcomes).toEqual({ '.name::text': 'dropped' });
  });

  it("can't tell two equal prices apart on two pages", async () => {
    const { outcomes } = await repairPrice(plain, (p) => `<i class="a">$${p.price}</i><i class="b">$${p.price}</i>`, 2);
    expect(outcomes).toEqual({ '.price::text': 'ambiguous' });
  });

  it('mends a query that now finds the list price first', async () => {
    const after = (p) => `<div class="a">${plain({ price: p.listPrice })}</div><div class="b">${plain(p)}</div>`;
    expect((await repairPrice(plain, after, 30)).outcomes).toEqual({ '.price::text': '.b .price::text' });
  });

  it("mends a query that now finds another product's price first", async () => {
    const after = (p) => `<aside>${plain(product(p.id + 1))}</aside><main>${plain(p)}</main>`;
    const { queries } = await repairPrice(plain, after);
    expect(queries).toMatchObject([{ problem: 'other', replacement: 'main .price::text' }]);
  });

  it('mends positions by their labels once the rows have changed places', async () => {
    const rows = (p) => [`<tr><th>Code<td>${p.sku}`, `<tr><th>Price<td>${p.price}`];
    const item = `{ sku: page.get('tr:nth-child(1) td::text'), price: page.xpath('normalize-space(//tr[2]/td)').get() }`;
    const { outcomes } = await repairPrice(
      (p) => `<table>${rows(p).join('')}`,
      (p) => `<table>${rows(p).reverse().join('')}`,
      6,
      item,
    );
    expect(Object.values(outcomes)).toEqual([
      'th:contains("Code") + td::text',
      'normalize-space(//th[normalize-space()="Price"]/following-sibling::td[1])',
    ]);
  });
});

describe('what is not broken', () => {
  it.each([
    ['every value has changed', plain, (p) => plain({ price: p.id + 500 })],
    [
      'the old price is shown as the former one',
      plain,
      (p) => `${plain({ price: p.id })}<span class="was">$${product(p.id).price}</span>`,
    ],
    [
      "yesterday's first entry is now the second",
      (p) => `<p>${plain(p)}</p>`,
      (p) => `<p>${plain({ price: p.id + 500 })}${plain(product(p.id))}</p>`,
    ],
    [
      'an optional value has gone to other pages',
      (p) => (p.id < 4 ? plain(p) : ''),
      (p) => (p.id > 12 ? plain(p) : ''),
    ],
  ])('%s', async (_, before, after) => {
    expect(await repairPrice(before, after)).toMatchObject({ queries: [], diff: '', status: 0 });
  });
});

describe('values', () => {
  it('mends the selector of an image that is downloaded', async () => {
    const { outcomes } = await repairPrice(
      (p) => `<img class="hero" src="/${p.id}.png">`,
      (p) => `<img src="/logo.png"><img class="photo" src="/${p.id}.png">`,
      4,
      `{ image: page.download(page.css('.hero')) }`,
    );
    expect(outcomes).toEqual({ '.hero': 'img.photo' });
  });

  it('finds a value that the spider converts, in another notation that the spider can still read', async () => {
    const item = `{ price: Number(/[\\d.]+/.exec(page.css('.price').text())?.[0]) }`;
    const after = (p) => `<i class="de">${p.price.replace('.', '')} ct</i><p class="cost">${p.price} USD</p>`;
    expect((await repairPrice((p) => `<b class="price">Price: $${p.price}</b>`, after, 15, item)).outcomes).toEqual({
      '.price': '.cost',
    });
  });

  it("doesn't write a selector whose values the spider can no longer read", async () => {
    const item = `{ price: Number(page.get('.price::text')?.slice(1)) }`;
    const { queries, diff } = await repairPrice(plain, (p) => `<p class="cost">${p.price}</p>`, 15, item);
    expect(queries).toMatchObject([
      { status: 'unproven', suggestion: '.cost::text', reason: expect.stringContaining('"price" disagrees') },
    ]);
    expect(diff).toBe('');
  });

  it('goes by the label when all values have changed, and says that this is weaker', async () => {
    const after = (p) => `<dl><dt>Shipping<dd>$${p.id}.50<dt>Price<dd>$${p.id + 200}.99</dl>`;
    const { queries } = await repairPrice((p) => `<p>Price: ${plain(p)}`, after);
    expect(queries).toMatchObject([
      { replacement: 'dt:contains("Price") + dd::text', weakerEvidence: 'the label "price"' },
    ]);
  });

  it('reports a value that has moved into embedded data, with its path', async () => {
    const after = (p) => `<script type="application/ld+json">{"offers":{"price":${p.price}}}</script>`;
    expect((await repairPrice(plain, after)).queries).toMatchObject([
      { status: 'moved', suggestion: 'page.jsonLd()[0].offers.price' },
    ]);
  });

  it('writes a list of selectors for two templates', async () => {
    const after = (p) => `<b>$2</b><b class="${p.id % 3 === 0 ? 'book-cost' : 'cost'}">$${p.price}</b>`;
    expect((await repairPrice(plain, after)).outcomes).toEqual({ '.price::text': '.cost::text, .book-cost::text' });
  });

  it('mends a field that one page in 150 has, and one that is only a flag', async () => {
    const page = (note, flag) => (p) =>
      `<h1>${p.name}</h1><p>Ships soon</p>${p.id === 77 ? `<p class="${note}">Recalled in May</p>` : ''}${p.id % 4 === 0 ? `<p class="${flag}">Sold out</p>` : ''}`;
    const item = `{ note: page.get('.note::text'), isGone: page.css('.gone').length > 0 }`;
    expect((await repairPrice(page('note', 'gone'), page('notice', 'out'), 150, item)).outcomes).toEqual({
      '.note::text': '.notice::text',
      '.gone': '.out',
    });
  });

  it('finds a rare field in a baseline that is too large to run whole', async () => {
    const page = (name) => (p) =>
      `<h1>${p.name}</h1><p>Ships soon</p>${p.id === 1778 ? `<p class="${name}">Recalled in May</p>` : ''}`;
    const { outcomes } = await repairPrice(page('note'), page('notice'), 2010, `{ note: page.get('.note::text') }`);
    expect(outcomes).toEqual({ '.note::text': '.notice::text' });
  });

  it('mends from one page', async () => {
    expect((await repairPrice(plain, (p) => `<b class="cost">$${p.price}</b>`, 1)).outcomes).toEqual({
      '.price::text': '.cost::text',
    });
  });

  it('matches pages by their content when the URLs have changed', async () => {
    const pages = [
      (p) => `<h1>${p.name}</h1>${plain(p)}`,
      (p) => `<h1>${p.name}</h1><i class="a">$${p.listPrice}</i><i class="b">$${p.price}</i>`,
    ];
    const site = await redesign({
      item: PRICE,
      pages,
      path: (id, day) => (day === 0 ? `/p/${id}` : `/item/x${100 - id}`),
    });
    expect((await site.repair()).queries).toMatchObject([
      { replacement: '.b::text', weakerEvidence: expect.stringContaining('URLs have changed') },
    ]);
  });
});

describe('kinds of query', () => {
  it('mends a card and the queries on it together, though the cards have changed places', async () => {
    const site = await redesign({
      members: `*parse(page: Page) {
        for (const card of page.css('.card'))
          yield { name: card.css('h3').text(), price: card.xpath('.//b/text()').get(), sku: card.attrs['data-sku'] };
      }`,
      listings: [
        (all) => each(all, (p) => `<div class="card" data-sku="${p.sku}"><h3>${p.name}</h3><b>${p.price}</b></div>`),
        (all) => {
          const tile = (p) =>
            `<li data-sku="${p.sku}"><div><s>${p.listPrice}</s><i class="now">${p.price}</i><p class="title">${p.name}</p></div></li>`;
          return `<ul class="top">${each(all.slice(0, 2), tile)}</ul><ul class="all">${each(all.toReversed(), tile)}</ul>`;
        },
      ],
    });
    expect((await site.repair('--write')).status).toBe(0);
    const wanted = Array.from({ length: 15 }, (_, at) => product(15 - at, 1)).map(({ name, price, sku }) => ({
      name,
      price,
      sku,
    }));
    expect(await site.items()).toEqual(wanted);
  });

  it("mends a loop over a table's rows that have become a description list", async () => {
    const site = await redesign({
      item: `Object.fromEntries(page.css('.specs tr').map((row) => [row.get('th::text'), row.get('td::text')]))`,
      pages: [
        (p) => `<table class="specs"><tr><th>Code<td>${p.sku}<tr><th>Price<td>${p.price}</table>`,
        (p) => `<dl class="facts"><dt>Code<dd>${p.sku}<dt>Price<dd>${p.price}</dl>`,
      ],
    });
    expect((await site.repair('--write')).status).toBe(0);
    expect(await site.items()).toContainEqual({ Code: product(5).sku, Price: product(5, 1).price });
  });

  it('mends getAll(), table(), closest(), matches(), price() and an attribute', async () => {
    const page =
      (n) =>
      (
        p,
      ) => `<section class="box${n}"><h1 class="${p.id % 2 === 0 ? `hot${n}` : ''}">${p.name}</h1><small>${p.sku}</small></section>
      <ul><li>Home</ul><ul class="tags${n}"><li>t${p.id}<li>u${p.id}</ul><img src="/logo.png"><img class="pic${n}" src="/${p.id}.jpg">
      <table><tr><th>A<tr><td>1</table><table id="sizes${n}"><tr><th>Size<tr><td>S${p.id}<tr><td>M${p.id}</table>
      <p class="cost${n}">${n === 'A' ? `$${p.price}` : `US$ ${p.price.replace('.', '<sup>')}</sup>`}</p>`;
    const item = `{ tags: page.getAll('.tagsA li::text'), image: page.get('.picA::attr(src)'), sizes: page.css('#sizesA').length ? page.table('#sizesA') : null,
      sku: page.css('h1').at(0).closest('.boxA')?.get('small::text'), isHot: page.css('h1').at(0).matches('.hotA'), price: page.css('.costA').price()?.amount }`;
    const site = await redesign({
      item,
      pages: [page('A'), page('B')].map((write) => (p) => write(p).replaceAll(/(?<=[a-z])B(?=")/g, '-b')),
    });
    expect((await site.repair('--write')).status).toBe(0);
    expect((await site.items()).find(({ sku }) => sku === product(2).sku)).toEqual({
      tags: ['t2', 'u2'],
      image: '/2.jpg',
      sizes: [{ Size: 'S2' }, { Size: 'M2' }],
      sku: product(2).sku,
      isHot: true,
      price: Number(product(2).price),
    });
  });

  it("keeps an XPath query's variable", async () => {
    const { outcomes } = await repairPrice(
      (p) => `<table><tr><th>Code<td>${p.sku}<tr><th>Price<td>${p.price}</table>`,
      (p) => `<dl><dt>List Price<dd>${p.listPrice}<dt>Price<dd>${p.price}<dt>Code<dd>${p.sku}</dl>`,
      15,
      `Object.fromEntries(['Code', 'Price'].map((label) => [label, page.xpath('//th[.=$label]/../td/text()', { label }).get()]))`,
    );
    expect(Object.values(outcomes)).toEqual(['//dt[normalize-space()=$label]/following-sibling::dd[1]/text()']);
  });

  it('mends cards that are all new, by their number and their names', async () => {
    const site = await redesign({
      members: `*parse(page: Page) { for (const card of page.css('.card')) yield { price: card.get('.price::text') }; }`,
      listings: [
        (all) => each(all, (p) => `<div class="card"><h3>${p.name}</h3>${plain(p)}</div>`),
        (all) =>
          each(
            all,
            (p) =>
              `<article class="tile"><h2>Elm thing ${p.id}</h2><i class="tile-price">$${p.id + 30}.11</i></article>`,
          ),
      ],
    });
    expect((await site.repair()).queries).toMatchObject([
      { replacement: '.tile', weakerEvidence: expect.any(String) },
      { replacement: '.tile-price::text', weakerEvidence: "the element's name" },
    ]);
  });

  it("mends a form's selector and a link rule, over as many crawls as it takes", async () => {
    const listing = (n) => (all, url) =>
      url === '/'
        ? `<form action="/no"><input name="email"></form><form id="find${n}" action="/found"><input name="q"></form>`
        : `<nav><a href="/p/1">Top</a></nav><div class="hits${n}">${each(all.slice(1), (p) => `<a href="${p.href}">${p.name}</a>`)}</div>`;
    const site = await redesign({
      listings: [listing('-a'), listing('-b')],
      pages: [plain, (p) => `<b class="cost">$${p.price}</b>`],
      files: (start) => ({
        'spiders/test.ts': `import { CrawlSpider } from 'weir-crawler';
export default class extends CrawlSpider {
  name = 'test';
${start}
  rules = [{ within: '.hits-a', callback: this.product, follow: false }];
  *parse(page) { if (page.url.endsWith('/')) yield page.form('#find-a').submit({ q: 'oak' }); }
  *product(page) { yield ${PRICE}; }
}`,
      }),
    });
    const rounds = [];
    for (let report; report?.status !== 0 && rounds.length < 4; await site.run('crawl')) {
      report = await site.repair('--write');
      rounds.push([report.outcomes, report.missing.pages]);
    }
    expect(rounds).toEqual([
      [{ '#find-a': 'form#find-b' }, 1],
      [{ '.hits-a': '.hits-b' }, 14],
      [{ '.price::text': '.cost::text' }, 0],
    ]);
  });
});
