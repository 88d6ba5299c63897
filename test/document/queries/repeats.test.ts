// A page that has had many queries answers them from indexes, and stops at first results. The answers must not change.
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { QueryError } from '../../../src/util/errors.js';
import { makePage, makeRandom, makeSelector, makeXPath } from './generate.js';

const PAGES = Number(process.env.REPEAT_PAGES ?? 8);
const QUERIES_PER_PAGE = 25;

const LOOKUPS = [
  '@id = "i"',
  '@title = "a&b"',
  '. = "x"',
  '"y" = text()',
  '@data-n = 2',
  'normalize-space() = "x y"',
  'has-class("a")',
  'p[1] = "x" and @class',
];
const STEPS = [
  'following-sibling::*',
  'preceding-sibling::div',
  'following::div',
  'preceding::*',
  'ancestor::*',
  'descendant::div',
  '*',
  '*[2]',
  '..',
  './/p[1]',
];

const makeLookupPath = ({ pick, some, maybe }) =>
  pick(['', '', '//', '//*/', '//*//']) +
  some(1, 3, () => pick(STEPS) + maybe(3, () => `/self::*/${pick(['*', 'following::*'])}[${pick(LOOKUPS)}]`)).join(
    '/',
  ) +
  pick(['', '/text()', '//text()', '/@class']);

const makeSiblingSelector = ({ pick, some }) =>
  pick(['', '', '#i', '[title=x]', '.b', ':nth-child(3)']) +
  some(1, 3, () => pick([' ~ ', ' ~ ', ' + ', ' > ', ' ']) + pick(['*', 'div', '.a', 'p', '[lang=de]'])).join('') +
  pick(['', '::text', ' ::text', '::attr(id)', ' ::attr(title)']);

const makeFilter = ({ pick }) => ({
  tag: pick([undefined, 'div', 'P', 'clippath']),
  attrs: pick([{}, { id: 'i' }, { class: 'b a' }, { class: '' }, { title: 'a&b', class: true }, { href: '/x' }]),
});

const KINDS = {
  'CSS selectors': ['css', makeSelector],
  'CSS steps to siblings': ['css', makeSiblingSelector],
  'XPath expressions': ['xpath', makeXPath],
  'XPath lookups and long axes': ['xpath', makeLookupPath],
  'filters of findAll()': ['findAll', makeFilter],
};

function isValid(ask) {
  try {
    return ask().length >= 0;
  } catch (error) {
    if (error instanceof QueryError) return false;
    throw error;
  }
}

describe('a page that has had many queries', () => {
  it.each(Object.keys(KINDS))('gives the same answers to %s', { timeout: 5000 + PAGES * 1000 }, (kind) => {
    const [method, makeQuery] = KINDS[kind];
    const differences = [];
    let answered = 0;
    for (let seed = 0; seed < PAGES; seed++) {
      const random = makeRandom(seed);
      const html = random.some(5, 7, () => makePage(random, seed % 3 === 0 ? 'foreign' : 'plain')).join('');
      const [fresh, worn] = [parse(html), parse(html)];
      for (let count = 0; count < 100; count++) worn.get('p');
      const [freshScopes, wornScopes] = [fresh, worn].map((page) => [page, page.css('div'), ...page.css('*')]);
      for (let count = 0; count < QUERIES_PER_PAGE; count++) {
        const query = makeQuery(random);
        if (!isValid(() => fresh[method](query))) continue;
        for (const at of [0, 0, 0, 1, ...random.some(8, 8, () => random.below(freshScopes.length))]) {
          Object.assign(fresh.tree, { bindings: 0, indexes: undefined });
          const expected = freshScopes[at][method](query).found;
          const first = wornScopes[at][method](query).at(0)?.found[0];
          const all = wornScopes[at][method](query).found;
          if (first !== expected[0] || all.join() !== expected.join())
            differences.push({ seed, query, at, first, all, expected });
          if (expected.length > 0) answered++;
        }
      }
    }
    expect(differences.slice(0, 3)).toEqual([]);
    expect(answered).toBeGreaterThan(PAGES * QUERIES_PER_PAGE);
  });
});
