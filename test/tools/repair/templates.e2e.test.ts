/** Repairs where the new pages differ from one another: in their templates, or in what surrounds the product. */
import { describe, expect, it } from 'vitest';
import { each, product, redesign } from './redesigns.js';

const isBook = ({ id }) => id % 3 === 1;
const tag = (name, text) => (text === undefined ? '' : `<p class="${name}">${text}</p>`);

async function repairOffers(before, after, size = 15) {
  const page = (prefix, p, offer) => tag(`${prefix}-sku`, p.sku) + tag(`${prefix}-offer`, offer);
  const site = await redesign({
    size,
    item: `{ sku: page.get('.shop-sku::text'), offer: page.get('.shop-offer::text') }`,
    pages: [(p) => page('shop', p, before(p)), (p) => page(isBook(p) ? 'book' : 'tool', p, after(p))],
  });
  const report = await site.repair('--write');
  expect(report.outcomes['.shop-sku::text']).toMatch(/^\.\w+-sku::text, \.\w+-sku::text$/);
  return { offer: report.queries.find(({ query }) => query === '.shop-offer::text'), site };
}

const on =
  (...ids) =>
  ({ id }) =>
    ids.includes(id) ? `Save ${id + 10}% until Monday` : undefined;

describe('an optional field on two templates', () => {
  it('is refused while no page shows where one template has it', async () => {
    const { offer, site } = await repairOffers(on(2, 3), on(2, 3));
    expect(offer).toMatchObject({ status: 'ambiguous', suggestion: '.tool-offer::text' });
    expect(offer.reason).toMatch(/several templates.*5 pages such as http:.*\/p\/\d/);
    expect(site.read()).toContain('.shop-offer::text');
  });

  it.each([
    ['has come to a page of the other template', on(2, 3), on(2, 3, 4)],
    ['has gone to other pages of both', on(2, 4), on(3, 7)],
  ])('is mended for both if it %s', async (_, before, after) => {
    const { offer } = await repairOffers(before, after);
    expect(offer.replacement.split(', ').sort()).toEqual(['.book-offer::text', '.tool-offer::text']);
  });

  it('is mended for one template if the old pages show that the other never has it', async () => {
    const onTools = (p) => (isBook(p) ? undefined : on(p.id)(p));
    expect((await repairOffers(onTools, onTools)).offer.replacement).toBe('.tool-offer::text');
  });
});

it('finds a field on a template on all of whose pages its value has changed', async () => {
  const page = (name, p, stars) =>
    name === 'book' ? tag('score', stars) + tag('book-sku', p.sku) : tag(`${name}-sku`, p.sku) + tag(name, stars);
  const site = await redesign({
    size: 9,
    item: `{ sku: page.get('.rating-sku::text'), rating: page.get('.rating::text') }`,
    pages: [
      (p) => page('rating', p, `${p.id}.25 / 10`),
      (p) => (isBook(p) ? page('book', p, `${p.id}.75 / 10`) : page('stars', p, `${p.id}.25 / 10`)),
    ],
  });
  expect((await site.repair()).outcomes['.rating::text']).toBe('.stars::text, .score::text');
});

describe('a selector that lands on something else on some pages', () => {
  const tagsOf = ({ id }) => ['oak', 'elm', 'ash', 'yew', 'fir'].slice(id % 3, 2 + (id % 4));
  const list = (name, entries) => `<ul class="${name}">${each(entries, (entry) => `<li>${entry}</li>`)}</ul>`;

  it("doesn't take a menu's blank texts into a list", async () => {
    const menu = (p) => (p.id % 2 === 0 ? '' : '<ol><li>\n<a href="/">Home</a>\n</li></ol>');
    const site = await redesign({
      item: `{ sku: page.get('b::text'), tags: page.getAll('.tags li::text') }`,
      pages: [
        (p) => `<b>${p.sku}</b>${list('tags', tagsOf(p))}`,
        (p) =>
          `<div class="page"><b>${p.sku}</b>${menu(p)}${list(isBook(p) ? 'topics' : 'themes', tagsOf(p))}</div>`.replace(
            '</ul>',
            '</ul><ul><li> <i>Top</i></li></ul>'.repeat(p.id % 2),
          ),
      ],
    });
    expect((await site.repair('--write')).status).toBe(0);
    expect(await site.items()).toContainEqual({ sku: product(5).sku, tags: tagsOf({ id: 5 }) });
  });

  it("doesn't take a related product's stock for one template's, although it agrees more often", async () => {
    const stock = (isThere) => (isThere ? 'In stock' : 'Sold out');
    const card = (p) => `<li><a href="/">Another</a><span>${stock(p.id % 4 > 0)}</span></li>`;
    const now = (p) => stock(p.id % 4 > 0 !== [2, 3, 9].includes(p.id));
    const site = await redesign({
      size: 18,
      item: `{ stock: page.css('.stock').text() }`,
      pages: [
        (p) => tag('stock', stock(p.id % 4 > 0)),
        (p) =>
          isBook(p) ? tag('availability', now(p)) : `${tag('status', now(p))}<ul>${card(p)}${card({ id: 1 })}</ul>`,
      ],
    });
    expect((await site.repair()).outcomes['.stock'].split(', ').sort()).toEqual(['.availability', '.status']);
  });
});

it('mends the links to moved pages once each link is a whole card', async () => {
  const steps = each([1, 2, 3, 4, 5], (number) => `<a class="step" href="/list/${number}">${number}</a>`);
  const card = (p) => `<a class="tile" href="${p.href}"><span>In stock</span> <i>$${p.price}</i> <b>${p.name}</b></a>`;
  const site = await redesign({
    size: 6,
    item: '{}',
    path: (id, day) => (day === 0 ? `/p/${id}` : `/item/x${100 - id}`),
    listings: [undefined, (all) => each(all, card) + steps],
  });
  expect((await site.repair()).queries).toMatchObject([{ replacement: 'a.tile', weakerEvidence: "the links' texts" }]);
});

it('keeps to a visible price under its label, although embedded data has more of the old values', async () => {
  const row = (label, price) => `<table><tr><th>${label}<td class="price">$${price}</table>`;
  const data = (p) => `<script type="application/ld+json">{"offers":{"price":${product(p.id).price}}}</script>`;
  const site = await redesign({
    size: 14,
    item: `{ price: page.xpath('//th[.="Price"]/../td/text()').get() }`,
    pages: [
      (p) => row('Price', p.price),
      (p) => row('Our price', p.id % 7 < 2 ? `${p.id}.49` : product(p.id).price) + data(p),
    ],
  });
  expect((await site.repair()).queries).toMatchObject([{ status: 'proven' }]);
});

it('mends a position whose row has moved on one template only', async () => {
  const rows = (p) => [`<tr><th>Code<td>${p.sku}`, `<tr><th>Model<td>MX-${p.id * 11}`];
  const site = await redesign({
    item: `{ sku: page.get('tr:nth-child(1) td::text') }`,
    pages: [(p) => `<table>${rows(p).join('')}`, (p) => `<table>${(isBook(p) ? rows(p).reverse() : rows(p)).join('')}`],
  });
  expect((await site.repair()).queries).toMatchObject([
    { problem: 'other', replacement: 'th:contains("Code") + td::text' },
  ]);
});

it("doesn't take a position that gives another paragraph on one template", async () => {
  const stock = (p) => (p.id % 4 > 0 ? 'In stock' : 'Sold out');
  const site = await redesign({
    size: 20,
    item: `{ stock: page.get('.stock::text') }`,
    pages: [
      (p) => tag('stock', stock(p)),
      (p) =>
        p.id % 5 === 1
          ? `<main><div><p>Ships soon</p></div><aside><span>${stock(p)}</span></aside></main>`
          : `<main><p>${stock(p)}</p></main>`,
    ],
  });
  await site.repair('--write');
  expect((await site.items()).map((item) => item.stock)).not.toContain('Ships soon');
});
