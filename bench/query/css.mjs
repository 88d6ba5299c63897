import assert from 'node:assert/strict';
import { load } from 'cheerio';
import { parse } from '../../dist/index.js';
import { printTable, race } from '../support/measure.mjs';
import { shopPage } from './shop.mjs';

function withWeir(bytes) {
  const page = parse(bytes);
  return [page.getAll('.card .title a::text'), page.getAll('.card .price::text'), page.getAll('a.product::attr(href)')];
}

function withCheerio(bytes) {
  const $ = load(bytes.toString());
  // Reading the nodes directly is cheerio's fastest way.
  const all = (selector, read) => $(selector).toArray().map(read);
  const text = (element) => element.children[0].data;
  return [all('.card .title a', text), all('.card .price', text), all('a.product', (link) => link.attribs.href)];
}

export function compareWithCheerio() {
  console.log('\nFrom bytes to every title, price and link');
  const rows = [1, 10].map((megabytes) => {
    const bytes = shopPage(megabytes);
    const results = withWeir(bytes);
    assert.deepEqual(results, withCheerio(bytes));
    const { weir, cheerio } = race(
      { weir: () => withWeir(bytes), cheerio: () => withCheerio(bytes) },
      { budgetMs: 400 },
    );
    return [`${megabytes} MB`, results[0].length, weir.toFixed(2), cheerio.toFixed(1), (cheerio / weir).toFixed(1)];
  });
  printTable([['page', 'cards', 'weir ms', 'cheerio ms', 'times'], ...rows]);
}

const PER_CARD = {
  css: (card) => [card.get('.title a::text'), card.get('.price::text'), card.get('a::attr(href)')],
  xpath: (card) =>
    ['h3/a/text()', './/span[@class="price"]/text()', './/a/@href'].map((query) => card.xpath(query).get()),
};

export function timeCards() {
  console.log('\nThree queries on each card in a loop, in microseconds a card');
  const rows = [0.1, 1, 10].map((megabytes) => {
    const cards = parse(shopPage(megabytes)).css('.card');
    assert.deepEqual(cards.map(PER_CARD.css), cards.map(PER_CARD.xpath));
    const times = race({ css: () => cards.map(PER_CARD.css), xpath: () => cards.map(PER_CARD.xpath) });
    return [
      `${megabytes} MB`,
      cards.length,
      ...Object.values(times).map((ms) => ((ms * 1000) / cards.length).toFixed(2)),
    ];
  });
  printTable([['page', 'cards', 'css', 'xpath'], ...rows]);
}
