import { describe, expect, it } from 'vitest';
import { PageLimitError, parse } from '../../../src/index.js';

const url = 'https://shop.example.com/p/ladle';
const jsonLd = (...blocks) =>
  blocks.map((one) => `<script type="application/ld+json">${JSON.stringify(one)}</script>`).join('');
const productOf = (html, at = url) => parse(html, { url: at }).product();
const product = (name, offers, more = {}) => ({ '@type': 'Product', name, offers, ...more });
const offer = (price, more = {}) => ({ '@type': 'Offer', price, priceCurrency: 'EUR', ...more });
const LADLE = {
  name: 'Ladle & spoon',
  price: 24.5,
  currency: 'EUR',
  availability: 'InStock',
  sku: '17',
  gtin: '0012345678905',
  brand: 'Acme',
  images: ['https://shop.example.com/a.jpg', 'https://shop.example.com/b.jpg'],
};

it('reads JSON-LD', () => {
  const more = {
    sku: 17,
    gtin13: '0012345678905',
    brand: { name: 'Acme' },
    image: ['/a.jpg', { url: '/b.jpg' }, '/a.jpg'],
  };
  const offers = offer('24.50', { availability: 'http://schema.org/InStock' });
  expect(productOf(jsonLd(product('Ladle &amp; spoon', offers, more)))).toEqual(LADLE);
});

it('reads microdata', () => {
  const html = `<div itemscope itemtype="https://schema.org/Product">
    <h1 itemprop=name>Ladle &amp; spoon</h1><img itemprop=image src=/a.jpg><img itemprop=image src=/b.jpg>
    <p itemprop=brand itemscope itemtype="https://schema.org/Brand"><b itemprop=name>Acme</b></p>
    <meta itemprop=sku content=17><meta itemprop=gtin13 content=0012345678905><meta itemprop=__proto__ content=x>
    <p itemprop=offers itemscope itemtype="https://schema.org/Offer"><b itemprop=price>24,50 €</b>
    <link itemprop=availability href="https://schema.org/InStock"></div>`;
  expect(productOf(html)).toEqual(LADLE);
});

it('reads microdata as the page shows it', () => {
  const html = `<div itemscope itemtype="https://schema.org/Product"><a itemprop=brand href=/acme>Acme</a>
    <img itemprop=image src=/blank.gif data-src=/a.jpg><b itemprop=price><s>30 €</s> 24<sup>50</sup> €</b>`;
  expect(productOf(html)).toMatchObject({ brand: 'Acme', price: 24.5, images: [LADLE.images[0]] });
});

const OPEN_GRAPH = [
  ['og:type', 'product'],
  ['og:title', 'Ladle &amp; spoon'],
  ['og:image', '/a.jpg'],
  ['og:image', '/b.jpg'],
  ['product:price:amount', '24.50'],
  ['product:sale_price:amount', '0.00'],
  ['product:price:currency', 'EUR'],
  ['product:availability', 'in stock'],
  ['product:retailer_item_id', '17'],
  ['product:ean', '0012345678905'],
  ['product:brand', 'Acme'],
]
  .map(([name, value]) => `<meta property="${name}" content="${value}">`)
  .join('');

it('reads Open Graph, and fills gaps from it', () => {
  expect(productOf(OPEN_GRAPH)).toEqual(LADLE);
  expect(productOf(OPEN_GRAPH + jsonLd(product('Ladle', undefined)))).toEqual({ ...LADLE, name: 'Ladle' });
});

it("never pairs one source's price with another's currency", () => {
  expect(productOf(OPEN_GRAPH + jsonLd(product('Ladle', { price: 30 })))).toMatchObject({ price: 30, currency: null });
});

it('follows references in a graph', () => {
  const graph = [
    { '@type': 'WebPage', mainEntity: { '@id': '#p' } },
    { ...product('Ladle', { '@id': '#o' }, { brand: { '@id': '#b' }, image: { '@id': '#i' } }), '@id': '#p' },
    { ...offer(5), '@id': '#o' },
    { '@id': '#b', name: 'Acme' },
    { '@id': '#i', contentUrl: '/a.jpg' },
  ];
  expect(productOf(jsonLd({ '@graph': graph }))).toMatchObject({ price: 5, brand: 'Acme', images: [LADLE.images[0]] });
});

describe('the price', () => {
  it.each([
    [offer('1,299.00'), 1299],
    [offer('1.299,00'), 1299],
    [offer('1.299'), 1.299],
    [offer('12.990', { priceCurrency: 'CLP' }), 12_990],
    [offer(0), 0],
    [offer('on request'), null],
    [{ '@type': 'AggregateOffer', lowPrice: 3, highPrice: 9 }, 3],
    [{ priceSpecification: [{ price: 9, priceType: 'https://schema.org/ListPrice' }, { price: 7 }] }, 7],
    [[offer(4, { availability: 'OutOfStock' }), offer(6, { availability: 'InStock' })], 6],
  ])('of %j', (offers, price) => {
    expect(productOf(`<html lang=de>${jsonLd(product('Ladle', offers))}`).price).toBe(price);
  });

  it("is read in the page's language only where people see it", () => {
    const microdata = (price) => `<html lang=de><p itemscope itemtype=http://schema.org/Product>${price}`;
    expect(productOf(microdata('<b itemprop=price>1.299</b>')).price).toBe(1299);
    expect(productOf(microdata('<b itemprop=price content=1.299></b>')).price).toBe(1.299);
  });

  it("is that of the variant in the page's URL", () => {
    const hasVariant = [1, 2].map((size) =>
      product(`Size ${size}`, offer(size, { url: `?size=${size}` }), { sku: `L${size}` }),
    );
    const html = jsonLd({ '@type': 'ProductGroup', name: 'Ladle', hasVariant });
    expect(productOf(html, `${url}?size=2`)).toMatchObject({ name: 'Ladle', price: 2, sku: 'L2' });
    expect(productOf(html)).toMatchObject({ price: 1, sku: 'L1' });
    const beside = hasVariant.map((one) => ({ ...one, isVariantOf: { '@id': '#g' } }));
    const group = { '@type': 'ProductGroup', '@id': '#g', name: 'Ladle' };
    expect(productOf(jsonLd([group, ...beside]))).toMatchObject({ name: 'Ladle', price: 1, sku: 'L1' });
  });

  it('has the availability of the range that it is in', () => {
    const offers = { '@type': 'AggregateOffer', availability: 'InStock', offers: [offer(3)] };
    expect(productOf(jsonLd(product('Ladle', offers)))).toMatchObject({ price: 3, availability: 'InStock' });
  });
});

describe('among several products', () => {
  const [pan, ladle] = [product('Pan', offer(9), { sku: 'P' }), product('Ladle', offer(5))];

  it("takes the one with the page's heading or URL, and nothing of the others", () => {
    expect(productOf(`<h1>Ladle</h1>${jsonLd(pan, ladle)}`)).toMatchObject({ price: 5, sku: null });
    expect(productOf(jsonLd(pan, { ...ladle, url: `${url}/` }))).toMatchObject({ price: 5, sku: null });
    expect(productOf(jsonLd({ ...ladle, isRelatedTo: pan }))).toMatchObject({ price: 5, sku: null });
  });

  it('joins two descriptions of one', () => {
    expect(productOf(jsonLd(product('LADLE', undefined, { sku: 'L' }), ladle))).toMatchObject({ price: 5, sku: 'L' });
  });

  it('gives null for a listing, a review and any other page', () => {
    expect(productOf(`<h1>Kitchen</h1>${jsonLd(pan, ladle)}`)).toBeNull();
    expect(productOf(jsonLd({ '@type': 'ItemList', itemListElement: [{ item: pan }] }))).toBeNull();
    expect(productOf(jsonLd({ '@type': 'Review', itemReviewed: pan }))).toBeNull();
    expect(productOf('<meta property=og:title content=News><meta property=og:image content=/a.jpg>')).toBeNull();
  });
});

it('reads very deep data, and refuses what references make vast', () => {
  const N = 3000;
  const deep = `${'{"mainEntity":'.repeat(10 * N)}${JSON.stringify(product('Ladle', offer(5)))}${'}'.repeat(10 * N)}`;
  expect(productOf(`<script type="application/ld+json">${deep}</script>`).price).toBe(5);
  const shared = { '@id': '#o', offers: Array.from({ length: N }, () => offer(5)) };
  const products = Array.from({ length: N }, () => product('Ladle', { '@id': '#o' }));
  expect(() => productOf(jsonLd([shared, ...products]))).toThrow(PageLimitError);
});
