import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse, parsePrice } from '../../../src/index.js';
import { parseLines } from '../../support/harness.js';
import { describeWithShared, SHARED } from '../../support/needs.js';

describe('with no options', () => {
  it.each([
    ['$1,234.56', 1234.56, null],
    ['1.234,56 €', 1234.56, 'EUR'],
    ['1.234 €', 1234, 'EUR'],
    ['0.125 EUR', 0.125, 'EUR'],
    ['KWD 1.234', 1.234, 'KWD'],
    ['1\u202f234\u00a0567,5 zł', 1_234_567.5, 'PLN'],
    ["CHF 1'299.–", 1299, 'CHF'],
    ['₹1,23,456', 123_456, 'INR'],
    ['١٬٢٣٤٫٥ د.إ', 1234.5, 'AED'],
    ['￥１，２００', 1200, null],
    ['1,200円(税込)', 1200, 'JPY'],
    ['£.75', 0.75, 'GBP'],
    ['£.5', 0.5, 'GBP'],
    ['S/.500', 500, 'PEN'],
    ['Rs.75', 75, null],
    ['1.899,- €', 1899, 'EUR'],
    ['35€99', 35.99, 'EUR'],
    ['$119. 95', 119.95, null],
    ['$5, 20 left', 5, null],
    ['US $12', 12, 'USD'],
    ['$12 AUD', 12, 'AUD'],
    ['R$ 12,90', 12.9, 'BRL'],
    ['12 euros', 12, 'EUR'],
    ['199 kr', 199, null],
    ['-€5', -5, 'EUR'],
    ['Price - €5', 5, 'EUR'],
    ['(£12.99)', 12.99, 'GBP'],
    ['2 for £10', 10, 'GBP'],
    ['Qty 2 £10.00', 10, 'GBP'],
    ['Size 42 € 59,00', 59, 'EUR'],
    ['2 x 19.99', 19.99, null],
    ['20% off: 8,00', 8, null],
    ['10-15 €', 10, 'EUR'],
    ['10€ 20€', 10, 'EUR'],
    ['Was £120.00 Now £60.00', 60, 'GBP'],
    ['Save £5', 5, 'GBP'],
    ['500 ml, 3 L for €4', 4, 'EUR'],
    ['€1.1M', 1_100_000, 'EUR'],
    ['€5 M', 5, 'EUR'],
    ['3,5 Mio. €', 3_500_000, 'EUR'],
    ['₹5 lakh', 500_000, 'INR'],
    ['1億2,000万円', 120_000_000, 'JPY'],
    ['99¢', 0.99, null],
    ['€10²', 10, 'EUR'],
    ['$19⁹⁹', 19.99, null],
    ['1.169¹⁰ €', 1169.1, 'EUR'],
    ['50 cents', 0.5, null],
    ['£10 off, now £40', 40, 'GBP'],
    ['MRP ₹999 ₹499', 499, 'INR'],
    ['Free!', 0, null],
  ])('reads %s', (text, amount, currency) => {
    expect(parsePrice(text)).toEqual({ amount, currency });
  });

  // prettier-ignore
  it.each([
    '', 'Call us', 'Free shipping', '40% OFF', '15.08.2017', '2017-08-15', '15/08/2017', '10:30', '16 ft', '$5 mil', '12345678901234567 €',
    'Call 1-800-555-0100', null, undefined,
  ])('finds none in %s', (text) => {
    expect(parsePrice(text)).toBeNull();
  });
});

it.each([
  ['1.234', { locale: 'en' }, 1.234, null],
  ['1.234', { locale: 'de' }, 1234, null],
  ['1,799 €', { locale: 'de' }, 1.799, 'EUR'],
  ['19.99 €', { locale: 'de' }, 19.99, 'EUR'],
  ['Rp 31.500', { locale: 'en' }, 31_500, 'IDR'],
  ['$5', { locale: 'en-US' }, 5, 'USD'],
  ['$5', { locale: 'en-CA' }, 5, 'CAD'],
  ['$5', { locale: 'es-MX' }, 5, 'MXN'],
  ['$5', { locale: 'es' }, 5, null],
  ['G$5', { locale: 'en-US' }, 5, null],
  ['$5 100 sold', { locale: 'en-US' }, 5, 'USD'],
  ['5 kr', { locale: 'sv' }, 5, 'SEK'],
  ['5 kr', { locale: 'de' }, 5, null],
  ['¥5', { locale: 'zh' }, 5, 'CNY'],
  ['5 руб.', { locale: 'ru-BY' }, 5, 'BYN'],
  ['R 5', { locale: 'en-ZA' }, 5, 'ZAR'],
  ['R1,299', { locale: 'en-ZA' }, 1299, 'ZAR'],
  ['50p', { locale: 'en-GB' }, 0.5, 'GBP'],
  ['5 mil €', { locale: 'es' }, 5000, 'EUR'],
  ['5', { currency: 'eur' }, 5, 'EUR'],
  ['$5', { locale: 'en-US', currency: 'CAD' }, 5, 'CAD'],
  ['€5', { currency: 'USD' }, 5, 'EUR'],
  ['$5', { currency: 'EUR' }, 5, null],
])('reads %s with %j', (text, options, amount, currency) => {
  expect(parsePrice(text, options)).toEqual({ amount, currency });
});

it('says what is wrong with its arguments', () => {
  expect(() => parsePrice('5', { currency: '$' })).toThrow('must be an ISO 4217 code');
  expect(() => parsePrice(5)).toThrow('must be a string or null, not 5');
});

it('reads very long texts in one pass', () => {
  for (const piece of ['1', '1,', '111 ', '1 a ', '$', ', ', '1万'])
    expect(parsePrice(`${piece.repeat(3000)} or £7`)).toEqual({ amount: 7, currency: 'GBP' });
});

describe('price() of a selection', () => {
  it.each([
    ['1.169<sup>10</sup> €', 1169.1, 'EUR'],
    ['<sup>£</sup>1,169<sup>10</sup>', 1169.1, 'GBP'],
    ['19,<sup>99</sup> €', 19.99, 'EUR'],
    ['19<sup>,99</sup> €', 19.99, 'EUR'],
    ['19<sup>€99</sup>', 19.99, 'EUR'],
    ['<span>19</span>\n <small><b>99</b> zł</small>', 19.99, 'PLN'],
    ['<span>£</span><span>19</span><span class=cents>05</span>', 19.05, 'GBP'],
    ['<span>£</span><span>19</span>', 19, 'GBP'],
    ['Size <b>8</b> <span>29 €</span>', 29, 'EUR'],
    ['£19<sup>1</sup>', 19, 'GBP'],
    ['£19.99<sup>12</sup>', 19.99, 'GBP'],
    ['£1<!-- -->29', 129, 'GBP'],
    ['<del>£20</del> <ins>£15</ins>', 15, 'GBP'],
    ['<b style="text-decoration: line-through">£20</b> £15', 15, 'GBP'],
    ['<b class="price--old">£20</b> <b class=bold>£15</b>', 15, 'GBP'],
    ['<b style="display: none">£0.00</b>£15', 15, 'GBP'],
    ['<b>£10.00</b><b>2 left</b>', 10, 'GBP'],
    ['<b>£10</b><b>20% off</b>', 10, 'GBP'],
    ['<b>19</b><b>99 €</b>', 19.99, 'EUR'],
    ['<b>1</b><b>2</b><b>9</b> €', 129, 'EUR'],
    ['<s>£20</s>', 20, 'GBP'],
    ['<span hidden>£19</span><span>£<b>19</b></span>', 19, 'GBP'],
  ])('reads %s', (html, amount, currency) => {
    expect(parse(`<p>${html}`).css('p').price()).toEqual({ amount, currency });
  });

  it("uses the page's language", () => {
    const priceOf = (html, url?) => parse(html, { url }).find('p').price();
    expect(priceOf('<html lang=de><p>1,799 €')).toEqual({ amount: 1.799, currency: 'EUR' });
    expect(priceOf('<html lang=sv><p>1 299 kr')).toEqual({ amount: 1299, currency: 'SEK' });
    expect(priceOf('<html lang=en><p>$5', 'https://example.com.au/')).toEqual({ amount: 5, currency: 'AUD' });
    expect(priceOf('<html lang=en-US><p>$5', 'https://example.com.au/')).toEqual({ amount: 5, currency: null });
  });

  it('reads texts, attributes and <meta>, and gives null for nothing', () => {
    const page = parse('<html lang=de><meta content=1.799><p title="5 €"> <b></b>7 €');
    expect(page.css('meta').price({ currency: 'EUR' })).toEqual({ amount: 1.799, currency: 'EUR' });
    expect(page.css('p::attr(title)').price()?.amount).toBe(5);
    expect(page.css('p::text').price()?.amount).toBe(7);
    expect(page.css('video').price()).toBeNull();
  });
});

describeWithShared("price-parser's strings", () => {
  it('are at least 97.5% right', () => {
    const rows = parseLines(readFileSync(`${SHARED}data/prices/prices.jsonl`, 'utf8'));
    const right = rows.filter(({ text, amount }) => (parsePrice(text)?.amount ?? null) === amount);
    expect(right.length / rows.length).toBeGreaterThanOrEqual(0.975);
  });
});
